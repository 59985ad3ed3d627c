// How far a winner is from what its device can do, and what bounds it.
#ifndef KWHET_TUNER_ENGINE_MEASURE_ROOFLINE_H
#define KWHET_TUNER_ENGINE_MEASURE_ROOFLINE_H

#include "db/db.h"
#include "generator/template.h"

// A share of the limit above this is more than the noise in measuring that limit.
#define ROOFLINE_EXCEEDED 1.1
// Below this share, most of a winner's time goes to something that the limits do not model.
#define ROOFLINE_DISTANT 0.25

typedef enum {
  BOUND_UNKNOWN,
  BOUND_LAUNCH,
  BOUND_MEMORY,
  BOUND_ARITHMETIC,
  BOUND_OTHER
} roofline_bound;

// All zero if the device's limits or the template's work are not known.
typedef struct {
  roofline_bound bound;
  roofline_bound nearest;  // the same, but never BOUND_OTHER
  double ms;               // the least possible time, which is the greatest of the three below
  double share;            // that, over the winner's time
  double memory_ms, arithmetic_ms, launch_ms;
  double gbps, gflops;  // the device's
  double launches;      // in one call
} roofline;

// The winner's template may be NULL.
kw_status roofline_of(db *d, const db_winner *w, gen_template *t, double launches, roofline *out);

#endif
