// The workers of one template. The pool hands them jobs, applies the time limits, and when one dies
// or stalls blames a single item, starts another, and gives it the rest of the job.
#ifndef KWHET_TUNER_ENGINE_POOL_POOL_H
#define KWHET_TUNER_ENGINE_POOL_POOL_H

#include "base/hash_index.h"
#include "tuner/engine/pool/job.h"
#include "tuner/engine/request.h"

typedef struct {
  void *worker;  // NULL if none is running
  job *job;
  bool is_set_up;               // it has been sent the template
  size_t sent[JOB_MOST_ITEMS];  // the job's items, as this worker numbers them
  size_t sent_count;
  size_t served;  // items that this worker has been sent in all
  bool is_spent;  // it is to be replaced once it has finished what it was sent
} pool_slot;

typedef struct {
  worker_settings settings;
  const gen_template *template;
  const user_data *data;
  size_t size;  // the most workers at once
  // Trials far slower than `best_ms` are cut short. Its owner keeps it up to date; until a variant
  // has been timed it is 0, and the fastest run that verified one serves instead.
  double best_ms, verified_ms;
  double reference_ms;  // 0 until it has run; its owner sets it
  // If not NULL, this is told of the error text as a warning, once for each text. One that
  // `is_passing` is about the machine at this moment, and not about the template.
  void (*warn)(const void *context, bool is_passing);
  const void *warn_context;
  hash_index warned;
  bool has_probed_limits;  // of the device, successfully or not
  job *waiting;
  pool_slot slots[MOST_WORKERS];
  arena outputs;
} pool;

void pool_open(pool *p, const worker_settings *settings);
// Also takes a zeroed one.
void pool_close(pool *p);
// The engine's clock, in seconds.
double pool_now(const pool *p);

// Gets ready for a problem, with at most `size` workers. Those of the same template are kept, and
// the rest are stopped. No job may be unfinished.
void pool_assign(pool *p, const gen_template *t, const user_data *data, size_t size);
// Starts the workers now and not at their first jobs, so that they are ready sooner.
kw_status pool_start(pool *p);
// Stops the workers from the `keep`th on, which must be idle.
void pool_stop_workers(pool *p, size_t keep);

// The job must stay where it is until it is done or abandoned.
void pool_submit(pool *p, job *j);
// Waits a moment at most for something to happen. It fails if no variant can be blamed for a death.
kw_status pool_step(pool *p);
// Forgets every job, and kills the workers that are on one.
void pool_abandon(pool *p);

#endif
