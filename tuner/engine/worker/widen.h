// A template's tolerances are written for its own generators. The user's data may be larger, or may
// cancel in a sum, and then rounding alone would fail a right variant.
#ifndef KWHET_TUNER_ENGINE_WORKER_WIDEN_H
#define KWHET_TUNER_ENGINE_WORKER_WIDEN_H

#include "tuner/engine/worker/fixture.h"

// Fits the tolerances of the floats in `given` to its data. `ordinary` has the generated data and
// its answer. This takes one call of the reference.
void widen_tolerances(fixture *given, const fixture *ordinary);

#endif
