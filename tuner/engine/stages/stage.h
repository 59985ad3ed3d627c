// What every stage of one problem works with: the workers, the trials so far, and the time.
#ifndef KWHET_TUNER_ENGINE_STAGES_STAGE_H
#define KWHET_TUNER_ENGINE_STAGES_STAGE_H

#include "tuner/engine/pool/pool.h"
#include "tuner/engine/stages/budget.h"
#include "tuner/engine/stages/trial_log.h"

typedef struct {
  const tune_request *request;
  const tune_problem *problem;
  pool *pool;
  trial_log log;
  time_budget budget;
  double variants;        // in the space that is searched, or -1
  const char *blindness;  // NULL, or why the data cannot tell a wrong variant from a right one
  bool is_exhausted;      // see tune_result
  double status_due;      // when the next status is to be reported
} stage_context;

// Whether a request's searches end by themselves, because nothing else limits them.
bool request_may_settle(const tune_request *request);
// How many workers to run on arguments of so many bytes. `jobs` is how many there are to do, or -1.
size_t request_workers(const tune_request *request, double bytes, double jobs);
stop_request request_wants_stop(const tune_request *request);
void request_report(const tune_request *request, const tune_event *event);
// Reports the error text as a warning.
void request_warn(const tune_request *request);

double stage_now(const stage_context *c);
double stage_finals_seconds(const stage_context *c);
// Reports the status if that is due, and lets the pool work for a moment.
kw_status stage_step(stage_context *c, tune_activity activity);
// Waits for jobs that have been submitted. If `enough` is requested first, it abandons every job,
// and `finished` is false.
kw_status stage_wait(stage_context *c, const job *jobs, size_t count, tune_activity activity,
                     stop_request enough, bool *finished);

// Starts a job of trials, whose results go to the log. An item's tag is its entry there.
void stage_init_trials(stage_context *c, job *j);
// Fails, blaming the reference, if this finished job and those before it all disagree with it.
kw_status stage_check_reference(const stage_context *c, const job *j);

#endif
