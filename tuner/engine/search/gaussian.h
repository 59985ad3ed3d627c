// Gaussian-process regression over vectors of features, with a fitted weight for each feature.
#ifndef KWHET_TUNER_ENGINE_SEARCH_GAUSSIAN_H
#define KWHET_TUNER_ENGINE_SEARCH_GAUSSIAN_H

#include <stdbool.h>
#include <stddef.h>

enum { GAUSSIAN_MOST_POINTS = 200, GAUSSIAN_MOST_FEATURES = 256 };

typedef struct {
  // A feature adds weight * gap^2 to the squared distance, or its whole weight for any gap if it
  // is a label.
  bool is_label;
  double prior;  // the logarithm of the weight that is expected of it
} gaussian_feature;

// A logarithm being fitted by Adam.
typedef struct {
  double value, slope, square;
} gaussian_unknown;

// Large: allocate it, zeroed.
typedef struct {
  // Set by the owner. Points from `known` on have no value yet, and only lower the uncertainty.
  gaussian_feature features[GAUSSIAN_MOST_FEATURES];
  size_t feature_count, count, known;
  float x[GAUSSIAN_MOST_FEATURES][GAUSSIAN_MOST_POINTS];
  double y[GAUSSIAN_MOST_POINTS];  // as distances from the value expected of an unseen point

  gaussian_unknown weights[GAUSSIAN_MOST_FEATURES], noise;
  size_t steps;
  double variance;
  float scales[GAUSSIAN_MOST_FEATURES], alpha[GAUSSIAN_MOST_POINTS];
  float slopes[GAUSSIAN_MOST_POINTS][GAUSSIAN_MOST_POINTS];    // of each covariance, by distance
  double factor[GAUSSIAN_MOST_POINTS][GAUSSIAN_MOST_POINTS];   // Cholesky's L
  double inverse[GAUSSIAN_MOST_POINTS][GAUSSIAN_MOST_POINTS];  // of L
  float columns[GAUSSIAN_MOST_POINTS][GAUSSIAN_MOST_POINTS];   // the same, transposed
  float sums[GAUSSIAN_MOST_FEATURES][GAUSSIAN_MOST_POINTS];
} gaussian;

// Takes `steps` steps towards the most probable weights, and gets ready to predict.
void gaussian_fit(gaussian *g, size_t steps);
// The expected improvement of the value at `x` over `best`. If that is certain to be below `rival`,
// this may return any number below `rival`.
double gaussian_improvement(const gaussian *g, const float *x, double best, double rival);

#endif
