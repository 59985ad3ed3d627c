// What a worker does for each job_op.
#ifndef KWHET_TUNER_WORKER_JOBS_H
#define KWHET_TUNER_WORKER_JOBS_H

#include "tuner/worker/worker.h"

// Sends a result for each item, and may add to the message that ends the job.
void job_run(worker *w, const message *job, message *done);

#endif
