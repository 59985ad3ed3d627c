// Time limits, and which variant is at fault when a worker dies or overruns one.
#ifndef KWHET_TUNER_ENGINE_POOL_BLAME_H
#define KWHET_TUNER_ENGINE_POOL_BLAME_H

#include "tuner/engine/pool/job.h"
#include "tuner/engine/pool/worker_interface.h"
#include "tuner/engine/request.h"

// The seconds that a worker may spend on its present activity. `pace_ms` is the time of the best
// variant so far, or 0 if the job is not held to that.
double blame_time_limit(const worker_settings *settings, worker_activity activity, double pace_ms);

typedef struct {
  worker_activity activity;
  job *job;         // NULL if it had none
  job_item *item;   // the one that it was on, or NULL
  size_t served;    // the items that it was ever sent
  size_t in_job;    // how many of those it was sent last
  double exceeded;  // the limit that it was killed for, or 0 if it died
  const char *cause;
} worker_death;

// Either finishes the item at fault, or marks it or its job for a retry that will isolate the
// fault. Fails if no variant can be at fault.
kw_status blame_death(const worker_settings *settings, const gen_template *t,
                      const worker_death *death);

// Sets the error text to "PLACE: the reference WHAT", and says so if the default serves as one.
void blame_reference(const gen_template *t, const char *what);

#endif
