// Work for one worker, and what came of it.
#ifndef KWHET_TUNER_ENGINE_POOL_JOB_H
#define KWHET_TUNER_ENGINE_POOL_JOB_H

#include "tuner/engine/worker/protocol.h"

typedef struct {
  const char *config;
  size_t tag;  // the submitter's
  bool done;
  bool keeps_trial;  // a finalist that is not run again, and has its trial's result
  item_result result;
  double run_limit, build_limit;  // the one that it exceeded, if either
  // The pool's own:
  bool alone;            // it is to be tried again without the others
  bool has_failed_once;  // a worker has died or overrun a limit on it, which a fresh one must
                         // confirm
  int troubles;          // tries that were lost to trouble that may pass
  double cut_off;        // the seconds after which it was cut off, before it is probed
} job_item;

typedef struct job {
  job_kind kind;
  const char *shape;
  double budget_ms, batch_ms;  // as in worker_job
  unsigned gaps;               // likewise
  size_t call;
  bool is_unaligned;
  double most_seconds;  // for a run of the reference, if that is not 0
  job_item items[JOB_MOST_ITEMS];
  size_t count;
  // If not NULL, this is called as each item is done. A failure ends pool_step.
  kw_status (*on_item)(void *context, const job_item *item);
  void *context;

  bool done;
  job_output output;  // it lasts until the next pool_assign
  // The pool's own:
  bool has_output;
  bool alone;            // build the items one by one
  bool has_failed_once;  // these two are as in an item, for deaths that were on none
  int troubles;
  struct job *next;
} job;

// A job of one item, or of none if `config` is NULL.
void job_init(job *j, job_kind kind, const char *shape, const char *config);
// Gives an item its status. `detail` may be the item's own.
void job_item_finish(job_item *item, trial_status status, const char *detail);
// The item with that tag, or NULL.
const job_item *job_find(const job *j, size_t tag);

#endif
