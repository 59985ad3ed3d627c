// Running the reference. If it misbehaves, the worker quits.
#ifndef KWHET_TUNER_ENGINE_WORKER_REFERENCE_H
#define KWHET_TUNER_ENGINE_WORKER_REFERENCE_H

#include "tuner/engine/worker/runner.h"

typedef struct {
  gen_variant variant;
  built_code code;
  runner runner;
  double build_seconds;
} reference_run;

// False if the user has given the answer, or wants none.
bool reference_is_needed(const fixture *f);

// Builds the reference for a fixture. Fails if the template cannot generate it at that shape. Close
// it either way.
kw_status reference_open(reference_run *reference, fixture *f);
void reference_close(reference_run *reference);
// Makes one call on what the buffers hold.
void reference_call(reference_run *reference);
// Makes one call on the fixture's own data, and keeps the answer.
void reference_answer(reference_run *reference);
// Quits unless the reference gives the same answer whatever its outputs held before.
void reference_confirm(reference_run *reference);
// Publishes the answer under `label` if the last call was slow.
void reference_share(const reference_run *reference, const char *label);

// Gives the fixture its answer, unless it has one. With a `label`, workers share it as in
// answer_publish. Fails as reference_open does.
kw_status reference_provide(fixture *f, const char *label);
// A new fixture with its answer, or NULL if the template does not serve the shape.
fixture *fixture_with_answer(worker *w, const char *shape, uint64_t seed, fixture_data data,
                             const char *label);

#endif
