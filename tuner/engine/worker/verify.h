// The checks that a variant must pass. A failed status leaves the reason as the error text.
#ifndef KWHET_TUNER_ENGINE_WORKER_VERIFY_H
#define KWHET_TUNER_ENGINE_WORKER_VERIFY_H

#include "tuner/engine/worker/runner.h"

// The reference, ready to run on a fixture.
typedef struct {
  gen_variant variant;
  runner runner;
  double build_seconds;
} reference_run;

// Runs the reference and keeps its answer in the fixture. If the template cannot generate it at
// this shape, that is the status; if it misbehaves, the worker quits. Close it either way.
kw_status reference_open(reference_run *reference, fixture *f);
void reference_close(reference_run *reference);
// Quits unless the reference gives the same answer whatever its outputs held before.
void reference_confirm(reference_run *reference);

// A fixture with the reference's answer in it. Fails if the template does not serve the shape.
kw_status fixture_with_answer(worker *w, const char *shape, uint64_t seed, bool edge,
                              fixture **out);

// From poisoned outputs and scratch, the variant gives the right answer and writes nothing else.
// `disagrees` is set if it was the answer that was wrong.
trial_status verify_fresh(runner *r, bool *disagrees);
// It is also right when outputs and scratch hold what a call on other inputs left there.
trial_status verify_after_other_inputs(runner *r);

#endif
