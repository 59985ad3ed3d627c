// Work for one worker, and what came of it.
#ifndef KWHET_TUNER_TUNE_JOB_H
#define KWHET_TUNER_TUNE_JOB_H

#include "db/db.h"
#include "tuner/measure/sampling.h"
#include "tuner/worker/protocol.h"

typedef struct {
  const char *config;
  size_t tag;  // the submitter's
  bool done;
  trial_status status;
  timing time;
  bool disagrees;  // it ran, and its answer was not the reference's
  bool elsewhere;  // it failed at another shape, or on hard data
  char detail[2048];
  double run_limit, build_limit;  // the one that it exceeded, if either
  double samples[MOST_ROUNDS];    // of a match
  size_t sample_count;
  // The pool's own:
  bool suspect;    // a worker died on it, but may have been damaged before
  double cut_off;  // the seconds after which it was cut off, before it is probed
} job_item;

typedef struct job {
  job_op op;
  const char *shape;
  double budget_ms;  // of a match
  job_item items[JOB_MOST_ITEMS];
  size_t count;
  bool done;
  message summary;  // the worker's last message; the submitter frees it
  // The pool's own:
  bool alone;  // build the items one by one
  struct job *next;
} job;

// Gives an item its result.
void job_item_finish(job_item *item, trial_status status, const char *detail);

#endif
