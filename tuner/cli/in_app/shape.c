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
  const char *stands_since;
} search_limits;

typedef enum { SEARCH_NOT_NEEDED, SEARCH_MAY_GO_ON, SEARCH_IS_OVER } search_outcome;

static search_outcome outcome_of(const tune_result *r, const tune_request *request) {
  if (r->was_finished) return SEARCH_NOT_NEEDED;
  const bool has_tried_all = r->is_exhausted && r->trials.tried < request->trials;
  return r->blindness || has_tried_all ? SEARCH_IS_OVER : SEARCH_MAY_GO_ON;
}

// Waiting for other applications does not count towards the time.
static kw_status search_once(app_link *app, const context *c, const tune_problem *problem,
                             search_limits limits, search_outcome *outcome) {
  kw_status status;
  do {
    TRY(app_give_way(app));
    tune_request request = app_engine_request(app, c);
    tune_results results = {0};
    request.problems = problem;
    request.problem_count = 1;
    request.trials = limits.trials;
    request.seconds = fmax(0, app->started + app->waited + app->request.seconds - os_seconds());
    request.stands_since = limits.stands_since;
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
  search_limits limits = {0};
  search_outcome outcome = SEARCH_NOT_NEEDED;
  for (size_t i = 0; limits.trials < most && outcome == SEARCH_NOT_NEEDED; i++) {
    limits.trials = i < last && step_trials[i] < most ? step_trials[i] : most;
    TRY(search_once(app, c, problem, limits, &outcome));
  }
  app->reply.has_more = outcome == SEARCH_MAY_GO_ON;
  return KW_OK;
}

// A call that has waited for another application is content with that one's winner.
static kw_status tune_problem_alone(app_link *app, const context *c, const tune_problem *problem) {
  const uint64_t name = hash_string(hash_string(0, problem->template->name), problem->at.shape);
  const timestamp asked_at = os_timestamp(time(NULL));
  TRY(review(c, problem));
  TRY(app_take_problem(app, c, name));
  const search_limits limits = {app->request.trials, app->waited > 0 ? asked_at.text : NULL};
  const kw_status status = app->request.task == TUNING_STEP
                               ? take_step(app, c, problem)
                               : search_once(app, c, problem, limits, &(search_outcome){0});
  app_leave_problem(app);
  return status;
}

kw_status tune_shape(app_link *app, context *c) {
  gen_template *t = must_alloc_in(&c->memory, 1, sizeof *t);
  user_data *data = must_alloc_in(&c->memory, 1, sizeof *data);
  tune_problem problem;
  app->started = os_seconds();
  TRY(db_open(c->db_path.data, DB_WRITE, WRITER_PATIENCE_MS, &c->database));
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
