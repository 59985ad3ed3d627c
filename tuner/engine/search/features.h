// A point as numbers that a model can compare. Nothing depends on a parameter's name.
#ifndef KWHET_TUNER_ENGINE_SEARCH_FEATURES_H
#define KWHET_TUNER_ENGINE_SEARCH_FEATURES_H

#include "generator/space.h"
#include "tuner/engine/search/gaussian.h"

typedef struct {
  size_t count;
  struct feature {
    size_t param;
    float *by_value;  // with one more at the end, for an absent parameter
  } each[GAUSSIAN_MOST_FEATURES];
  arena memory;
} feature_set;

// Fills a zeroed set, and tells the model of each feature. Free the set's `memory` after use.
void features_choose(feature_set *set, const space *s, gaussian *model);
// Writes the features of `p` to `out`, `stride` apart.
void features_of(const feature_set *set, const space *s, const point *p, float *out, size_t stride);

#endif
