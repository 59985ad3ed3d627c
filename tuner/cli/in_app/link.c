#include "tuner/cli/in_app/link.h"

#include <math.h>

#include "base/memory.h"
#include "base/os/clock.h"
#include "base/os/file.h"
#include "tuner/cli/tune/progress.h"

// A lock may leave a file behind, so problems share this many. Two that share one only take turns.
enum { LOCK_COUNT = 256 };
static const double retry_seconds = 0.1;
// The finals can take longer than was estimated, so the fraction stops short of the end.
static const double most_fraction = 0.99;

void app_send(app_link *app, tuning_news news, const char *text) {
  app->reply.news = news;
  copy_truncated(app->reply.text, sizeof app->reply.text, text);
  (void)channel_send(app->channel, &app->reply, sizeof app->reply);
}

// The layer reads only when its program launches something, so it is sent no status.
static void report(void *context, const tune_event *e) {
  app_link *app = context;
  if (e->kind != EVENT_STATUS || app->request.task == TUNING_OF_LAUNCHES) return;
  const tune_status *s = &e->status;
  const double spent = os_seconds() - app->started;
  if (s->tried >= app->reply.trials) {
    app->reply.trials = s->tried;
    app->reply.best_ms = s->best_ms;
  }
  app->reply.fraction = most_fraction * spent / fmax(spent + s->seconds_left, 1);
  app_send(app, TUNING_GOES_ON, progress_activity(s->activity));
}

static stop_request wants_stop(void *context) {
  app_link *app = context;
  if (!app->is_busy && channel_wait(app->channel, 0)) app->is_busy = app->is_outdated = true;
  return app->is_outdated || helper_is_dismissed() ? STOP_NOW : STOP_NEVER;
}

tune_request app_engine_request(app_link *app, const context *c) {
  wants_stop(app);
  app->is_outdated = false;
  tune_request request = {
      .settings = {.run_limit = USUAL_RUN_SECONDS, .build_limit = USUAL_BUILD_SECONDS},
      .strategy = strategies[0],
      .repeats = REPEAT_IF_UNFINISHED,
      .is_busy = app->is_busy,
      .observer = {report, wants_stop, app}};
  context_fill_request(c, &request);
  return request;
}

kw_status app_take_problem(app_link *app, const context *c, uint64_t problem, machine_lock *lock,
                           bool *has_waited) {
  const uint64_t hash =
      hash_string(problem + file_inspect(c->db_path.data).identity, c->device.target.hex);
  TRY(machine_lock_open(lock, must_format("kwhet-problem-%d.lock", (int)(hash % LOCK_COUNT))));
  for (*has_waited = false; !machine_lock_try(lock); os_sleep(retry_seconds)) {
    if (!*has_waited) app_send(app, TUNING_WAITS, "waiting for another application's tuning");
    *has_waited = true;
    if (!helper_is_dismissed()) continue;
    machine_lock_close(lock);
    return FAIL(KW_CANCELLED, "the tuning was cancelled");
  }
  if (*has_waited) app_send(app, TUNING_GOES_ON, "starting");
  return KW_OK;
}
