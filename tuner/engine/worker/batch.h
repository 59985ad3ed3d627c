// The items of a job, from their configurations to built code, and their results.
#ifndef KWHET_TUNER_ENGINE_WORKER_BATCH_H
#define KWHET_TUNER_ENGINE_WORKER_BATCH_H

#include "tuner/engine/worker/runner.h"

typedef struct {
  worker *worker;
  int number;  // in the job
  gen_variant variant;
  built_code code;
  runner runner;
  item_result result;
  bool shares_program, shares_memory;  // with other items
  bool finished;                       // its result has been sent
} batch_item;

typedef struct {
  worker *worker;
  batch_item items[JOB_MOST_ITEMS];
  size_t count;
} batch;

// Generates the job's configurations at `shape`. A configuration that the template refuses there
// gets the status `refused`.
void batch_open(batch *b, worker *w, const worker_job *job, const char *shape,
                trial_status refused);
void batch_close(batch *b);
// Builds every unfinished item: several to a program if `together`.
void batch_build(batch *b, bool together);

// Closes an item's runner and sends its result, with the error text as its detail unless the status
// is TRIAL_OK.
void batch_finish(batch_item *item, trial_status status);
// Finishes the item if `status` is a failure. Returns whether the item can go on.
bool batch_survives(batch_item *item, trial_status status);

#endif
