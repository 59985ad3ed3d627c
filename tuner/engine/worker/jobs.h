// What a worker does for each kind of job.
#ifndef KWHET_TUNER_ENGINE_WORKER_JOBS_H
#define KWHET_TUNER_ENGINE_WORKER_JOBS_H

#include "tuner/engine/worker/job_context.h"

// Sends a result for each item, and fills in the output.
void job_run(const job_context *c);

// The handlers that have files of their own.
void job_reference(const job_context *c, batch *b);
void job_trial(const job_context *c, batch *b);
void job_finals(const job_context *c, batch *b);

#endif
