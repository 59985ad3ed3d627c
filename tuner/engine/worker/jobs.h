// What a worker does for each kind of job.
#ifndef KWHET_TUNER_ENGINE_WORKER_JOBS_H
#define KWHET_TUNER_ENGINE_WORKER_JOBS_H

#include "tuner/engine/worker/time_variant.h"

// What a worker keeps on the device from one job to the next. It starts zeroed.
typedef struct {
  fixture *tuned;       // at the shape being tuned
  fixture *one_higher;  // where its largest size is one more
  cold_timer cold;
} fixture_cache;

typedef struct {
  worker *worker;
  fixture_cache *fixtures;
  const worker_job *job;
  job_output *output;
  arena *memory;  // lasts until the output has been sent
} job_context;

// Sends a result for each item, and fills in the output.
void job_run(const job_context *c);

#endif
