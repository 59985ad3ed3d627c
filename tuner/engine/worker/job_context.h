// What the handlers of all kinds of job share.
#ifndef KWHET_TUNER_ENGINE_WORKER_JOB_CONTEXT_H
#define KWHET_TUNER_ENGINE_WORKER_JOB_CONTEXT_H

#include "generator/shapes.h"
#include "tuner/engine/worker/batch.h"
#include "tuner/engine/worker/time_variant.h"

// What a worker keeps on the device from one job to the next. It starts zeroed.
typedef struct {
  fixture *tuned;       // at the shape being tuned
  fixture *one_higher;  // where its largest size is one more
  fixture *given;       // with the user's data
  cold_timer cold;
} fixture_cache;

typedef struct {
  worker *worker;
  fixture_cache *fixtures;
  const worker_job *job;
  job_output *output;
  arena *memory;  // lasts until the output has been sent
} job_context;

// Added to the seed, so that each kind of check sees other data. The next seed is also in use, as
// the "other inputs" of verify_after_other_inputs.
enum { SEED_ONE_HIGHER = 2, SEED_HARD = 3 };

// The labels under which workers share the answers of the fixtures that they keep.
#define TUNED_LABEL "tuned"
#define ONE_HIGHER_LABEL "one-higher"
#define GIVEN_LABEL "given"

void job_drop_fixtures(const job_context *c);
// The fixture of the job's shape. It may have no answer yet.
fixture *job_fixture(const job_context *c);
// The same with its answer, and the one with the user's data.
fixture *job_answered_fixture(const job_context *c);
fixture *job_given_fixture(const job_context *c);
// A shape like the job's.
const char *job_relative_shape(const job_context *c, gen_relative which);

// Opens the item's runner on the fixture, and verifies it. False if the item is finished.
bool job_verify_item(batch_item *item, fixture *f);
// `r` must outlive the timer. `item` is blamed while it runs.
variant_timer job_timer(const job_context *c, runner *r, int item);

#endif
