// What came of tuning.
#ifndef KWHET_TUNER_ENGINE_RESULT_H
#define KWHET_TUNER_ENGINE_RESULT_H

#include "db/db.h"
#include "generator/explanation.h"
#include "tuner/engine/measure/roofline.h"
#include "tuner/engine/problem.h"

typedef struct {
  size_t tried;     // in this run or an earlier one
  size_t measured;  // in this run
  size_t failed;
  struct {
    size_t count;
    const char *config, *detail;  // of the first of them
  } by_status[TRIAL_STATUS_COUNT];
} trial_counts;

// Of one problem.
typedef struct {
  db_winner winner;  // its `config` is NULL if no variant passed
  roofline limit;
  gen_explanation explanation;  // of the winner; its own memory is empty
  trial_counts trials;
  double variants;  // in the whole space, or -1 if there are too many to count
  double seconds;
  bool had_winner;     // before this request
  bool was_finished;   // that winner stands without any search, by the request's `spares_finished`
  bool is_exhausted;   // the search found no further variant to try, within the request's trials
  bool is_spare;       // other winners cover its part of a range, so it is not stored
  const char *covers;  // NULL, or the part of a range where it is the fastest, as in "m=1..49"
  bool kept_previous;  // the earlier winner stayed, because a faster time was within the noise
  bool is_noisy;       // the times varied too much to tell close variants apart
  bool checked_only_here;  // constraints or data kept the winner from every other shape
  const char *blindness;  // NULL, or why the data cannot tell right from wrong, so that nothing was
                          // searched
  const char *unstored;   // NULL, or why the stored winner was left in place
  const char *reference_warning;  // NULL unless there is reason to think the reference wrong
} tune_result;

typedef struct {
  tune_result *all;  // one for each problem that was begun, in the request's order
  size_t count;
  arena memory;  // holds all of it
} tune_results;

#endif
