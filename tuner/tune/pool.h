// The workers of one template. The pool hands them jobs, applies the time limits, and when one dies
// or stalls blames a single item, starts another, and gives it the rest of the job.
#ifndef KWHET_TUNER_TUNE_POOL_H
#define KWHET_TUNER_TUNE_POOL_H

#include "generator/template.h"
#include "runtime/device.h"
#include "tuner/tune/job.h"
#include "tuner/tune/process.h"
#include "tuner/tune/supplies.h"

enum { MOST_WORKERS = 64 };

typedef struct {
  process process;
  job *job;
  bool greeted;                 // it has been sent the template
  size_t sent[JOB_MOST_ITEMS];  // the job's items, as this worker numbers them
  size_t sent_count;
  size_t served;  // items that this process has been sent in all
} pool_slot;

typedef struct {
  // Set by the owner:
  const device_info *device;
  size_t device_index;
  size_t workers;
  uint64_t seed;
  bool cold;
  double run_limit, build_limit;  // seconds
  double best_ms;                 // the pace that trials are held to; 0 if there is none
  kw_status (*on_trial)(void *context, const job_item *item);  // as each item of a trial is done
  void *context;
  const char *const *wrapper;  // if not NULL, the words of a program that each worker runs under

  // Set by pool_assign:
  const gen_template *template;
  const supplies *data;
  char conditions[32];  // how its times are taken, as the database has it

  double verified_ms;  // the fastest run of a right variant, as a pace until one has been timed
  job *waiting;
  pool_slot slots[MOST_WORKERS];
} pool;

// Stops the workers, if they were another template's. Those that follow work on this one.
void pool_assign(pool *p, const gen_template *t, const supplies *data);
// Starts the workers now, so that they are ready sooner.
kw_status pool_start(pool *p);
// The job must stay where it is until it is done or abandoned.
void pool_submit(pool *p, job *j);
// Waits a moment at most for something to happen. It fails if no variant can be blamed for a death.
kw_status pool_step(pool *p);
// Forgets every job, and kills the workers that are on one.
void pool_abandon(pool *p);
// Kills the workers from the `keep`th on, which must be idle.
void pool_shrink(pool *p, size_t keep);

#endif
