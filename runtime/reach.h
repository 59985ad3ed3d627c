// How a winner compares with the template's default at a shape, going by its measurements at
// others.
#ifndef KWHET_RUNTIME_REACH_H
#define KWHET_RUNTIME_REACH_H

#include "db/db.h"
#include "generator/place.h"

// A winner that has less than this share of the default's speed has lost to it, and not to noise.
#define REACH_LEAST_GAIN 0.95

typedef struct {
  const char *shape;
  gen_place place;
  long percent;     // the winner's speed there, in percent of the default's; 0 if it failed
  double gain;      // log2 of that ratio, within bounds
  double distance;  // from the shape that reach_estimate was last asked about
} reach_point;

typedef struct {
  reach_point *points;
  size_t count;
  bool is_measured;  // otherwise the one point is the winner's own shape
} reach;

// Running out of memory shows in `memory->failed`.
reach reach_of(const db_winner *w, const gen_template *t, arena *memory);
// The gain that can be counted on at `place`, and the point that is nearest to it.
double reach_estimate(reach *r, const gen_place *place, const reach_point **nearest);

// Adds a measurement to a winner's reach, which is whole JSON after each call.
void reach_add(text *json, const char *shape, double ratio);

#endif
