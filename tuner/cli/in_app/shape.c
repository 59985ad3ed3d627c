#include "tuner/cli/in_app/shape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/clock.h"
#include "tuner/cli/check/review.h"
#include "tuner/engine/devices.h"
#include "tuner/engine/engine.h"

// The trials at which a step in the background ends with a winner. The first few gain the most.
// Stored ones count, so even an application that never runs for long gets through the steps.
static const size_t step_trials[] = {12, 64, 256};

// Among the devices of the same model and driver, the very card is preferred.
static kw_status find_device(const tuning_request *request, context *c) {
  device_list *list = must_alloc(1, sizeof *list);
  const kw_status status = devices_find(list);
  for (size_t i = list->count; i-- > 0;) {
    const device_info *d = &list->all[i];
    if (strcmp(d->target.hex, request->target.hex) != 0 ||
        (c->device.handle && device_card(d, 0) != request->card))
      continue;
    c->device = *d;
    c->device_index = i;
  }
  free(list);
  if (status || c->device.handle) return status;
  return FAIL(KW_UNSUPPORTED, "`kwhet devices` does not list the application's device");
}

// What `kwhet tune --exact` has asked of a plain kernel holds for its other shapes too. A stored
// template has been reviewed already.
static kw_status review(const context *c, const tune_problem *problem) {
  const bundle *files = &problem->template->files;
  const char *notes = bundle_find(files, BUNDLE_NOTES);
  if (!files->wants_trees || files->kind != BUNDLE_FOLDER) return KW_OK;
  return review_kernel(c, problem, notes && !strncmp(notes, "exact\n", strlen("exact\n")));
}

static kw_status judge(const tune_results *results, const tune_problem *problem) {
  const tune_result *r = results->all;
  if (helper_is_dismissed()) return FAIL(KW_CANCELLED, "the tuning was cancelled");
  if (results->count && r->winner.config) return KW_OK;
  for (trial_status s = TRIAL_WRONG; results->count && s < TRIAL_STATUS_COUNT; s++) {
    if (!r->trials.by_status[s].count) continue;
    return FAIL(KW_TEMPLATE, "no variant of %s passed at %s; %s was %s: %s",
                problem->template->name, problem->at.shape, r->trials.by_status[s].config,
                trial_status_names[s], r->trials.by_status[s].detail);
  }
  return FAIL(KW_TEMPLATE, "no variant of %s passed at %s in the time given",
              problem->template->name, problem->at.shape);
}

typedef struct {
  size_t trials;
  double deadline;
  repeat_rule repeats;
} search_limits;

typedef enum { SEARCH_NOT_NEEDED, SEARCH_MAY_GO_ON, SEARCH_IS_STUCK } search_outcome;

// One that had trials and half its time to spare, and yet measured nothing, finds nothing new.
static search_outcome outcome_of(const tune_result *r, const tune_request *request) {
  if (r->was_finished) return SEARCH_NOT_NEEDED;
  const bool is_idle =
      !r->trials.measured && r->trials.tried < request->trials && r->seconds < request->seconds / 2;
  return r->blindness || is_idle ? SEARCH_IS_STUCK : SEARCH_MAY_GO_ON;
}

// The search starts again if the application turns out to be using the device.
static kw_status search_once(app_link *app, const context *c, const tune_problem *problem,
                             search_limits limits, search_outcome *outcome) {
  kw_status status;
  do {
    tune_request request = app_engine_request(app, c);
    tune_results results = {0};
    request.problems = problem;
    request.problem_count = 1;
    request.trials = limits.trials;
    request.seconds = fmax(0, limits.deadline - os_seconds());
    request.repeats = limits.repeats;
    status = engine_tune(&request, &results);
    if (!status) status = judge(&results, problem);
    if (!status) {
      const tune_result *r = results.all;
      *outcome = outcome_of(r, &request);
      app->reply.trials = r->trials.tried;
      app->reply.best_ms = r->winner.ms;
    }
    arena_free(&results.memory);
  } while (app->is_outdated && !helper_is_dismissed());
  return status;
}

// Takes the first step that earlier ones, of any application, have not finished.
static kw_status take_step(app_link *app, const context *c, const tune_problem *problem) {
  const size_t last = COUNT_OF(step_trials) - 1;
  const size_t most = app->request.trials ? app->request.trials : step_trials[last];
  search_limits limits = {0, os_seconds() + app->request.seconds, REPEAT_IF_UNFINISHED};
  search_outcome outcome = SEARCH_NOT_NEEDED;
  for (size_t i = 0; limits.trials < most && outcome == SEARCH_NOT_NEEDED; i++) {
    limits.trials = i < last && step_trials[i] < most ? step_trials[i] : most;
    TRY(search_once(app, c, problem, limits, &outcome));
  }
  app->reply.has_more = outcome == SEARCH_MAY_GO_ON;
  return KW_OK;
}

// The time of a call in full runs from its start, since someone is waiting for it.
static kw_status tune_problem_alone(app_link *app, const context *c, const tune_problem *problem) {
  const uint64_t name = hash_string(hash_string(0, problem->template->name), problem->at.shape);
  machine_lock lock;
  bool has_waited;
  TRY(review(c, problem));
  TRY(app_take_problem(app, c, name, &lock, &has_waited));
  const search_limits limits = {app->request.trials, app->started + app->request.seconds,
                                has_waited ? REPEAT_NEVER : REPEAT_IF_UNFINISHED};
  const kw_status status = app->request.task == TUNING_STEP
                               ? take_step(app, c, problem)
                               : search_once(app, c, problem, limits, &(search_outcome){0});
  machine_lock_close(&lock);
  return status;
}

kw_status tune_shape(app_link *app, context *c) {
  gen_template *t = must_alloc_in(&c->memory, 1, sizeof *t);
  user_data *data = must_alloc_in(&c->memory, 1, sizeof *data);
  tune_problem problem;
  app->started = os_seconds();
  TRY(devices_prepare_drivers(&c->folder));
  TRY(find_device(&app->request, c));
  kw_status status = context_load(c, app->request.kernel, t, data);
  if (!status) status = tune_problem_create(t, data, app->request.shape, &c->device, &problem);
  if (!status) {
    status = tune_problem_alone(app, c, &problem);
    gen_problem_free(&problem.at);
  }
  gen_template_close(t);
  arena_free(&data->memory);
  return status;
}
