// Time limits, and what a failure says about a variant. Trouble that may pass says nothing: a
// worker that is killed or paused from outside, or a machine that is short of memory or disk.
#ifndef KWHET_TUNER_ENGINE_POOL_BLAME_H
#define KWHET_TUNER_ENGINE_POOL_BLAME_H

#include "tuner/engine/pool/job.h"
#include "tuner/engine/pool/worker_interface.h"
#include "tuner/engine/request.h"

// The seconds that a worker may spend on its present activity. `pace_ms` is the time of the best
// variant so far, or 0.
double blame_time_limit(const worker_settings *settings, const job *j, worker_activity activity,
                        double pace_ms);

typedef struct {
  worker_activity activity;
  double seconds;  // that it had spent on that
  job *job;
  job_item *item;        // the one that it was on, or NULL
  bool is_fresh;         // it had run no variant before this job
  double exceeded;       // the limit that it was killed for, or 0 if it died
  bool is_from_outside;  // something else killed it, or had paused it when it overran the limit
  const char *cause;
} worker_death;

// Either finishes the item at fault, or marks it or its job for a retry that will isolate the
// fault. Fails if no variant can be at fault.
kw_status blame_death(const worker_settings *settings, const gen_template *t,
                      const worker_death *death);

typedef enum { RESULT_STANDS, RETRY_ALONE, RETRY_IN_FRESH_WORKER } result_verdict;

// Whether the result that a worker has sent for an item can be believed.
result_verdict blame_result(job_item *item);

// Sets the error text to "PLACE: the reference WHAT", and says so if the default serves as one.
void blame_reference(const gen_template *t, const char *what);

#endif
