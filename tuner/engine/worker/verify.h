// The checks that a variant must pass. A failed status leaves the reason as the error text.
#ifndef KWHET_TUNER_ENGINE_WORKER_VERIFY_H
#define KWHET_TUNER_ENGINE_WORKER_VERIFY_H

#include "tuner/engine/worker/runner.h"

// From poisoned outputs and scratch, the variant gives the right answer and writes nothing else.
// `disagrees` is set if it was the answer that was wrong.
trial_status verify_fresh(runner *r, bool *disagrees);
// It is also right when outputs and scratch hold what a call on other inputs left there.
trial_status verify_after_other_inputs(runner *r);
// It is also right for other values of each integer scalar. Each takes a call of the reference.
trial_status verify_other_scalars(runner *r);
// It is right on a fixture of the user's data. `ordinary` is the one of generated data at that
// shape.
trial_status verify_given(runner *r, const fixture *ordinary);

#endif
