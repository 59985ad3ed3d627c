// Shapes as points in space, so that many can be compared quickly and without Lua.
#ifndef KWHET_GENERATOR_PLACE_H
#define KWHET_GENERATOR_PLACE_H

#include "generator/template.h"

typedef struct {
  uint64_t choices;  // a hash of their values
  double *sizes;     // log2 of each; NULL if the shape is not one of the template's
  size_t count;
} gen_place;

// `shape` is in its stored form, and its leading dimensions count for nothing. Running out of
// memory shows in `memory->failed`.
gen_place gen_place_of(const gen_template *t, const char *shape, arena *memory);
// How unlike two shapes are: log2 of each size's ratio, added in squares. Infinite if a choice
// differs.
double gen_distance(const gen_place *a, const gen_place *b);

#endif
