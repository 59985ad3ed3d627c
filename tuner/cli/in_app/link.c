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
  app->is_heard = false;
  app->reply.news = news;
  copy_truncated(app->reply.text, sizeof app->reply.text, text);
  (void)channel_send(app->channel, &app->reply, sizeof app->reply);
}

static void report(void *context, const tune_event *e) {
  app_link *app = context;
  if (e->kind != EVENT_STATUS || !app->is_heard) return;
  const tune_status *s = &e->status;
  const double spent = os_seconds() - app->started - app->waited;
  if (s->tried >= app->reply.trials) {
    app->reply.trials = s->tried;
    app->reply.best_ms = s->best_ms;
  }
  app->reply.fraction = most_fraction * spent / fmax(spent + s->seconds_left, 1);
  app_send(app, TUNING_GOES_ON, progress_activity(s->activity));
}

static bool is_waited_for(const app_link *app) {
  return app->request.task == TUNING_OF_SHAPE;
}

static bool is_free(machine_lock *lock) {
  const bool is_taken = machine_lock_try(lock);
  if (is_taken) machine_lock_set(lock, HOLD_NONE);
  return is_taken;
}

static void listen(app_link *app) {
  for (char byte; channel_wait(app->channel, 0) && channel_receive(app->channel, &byte, 1);) {
    app->is_heard |= byte == TUNING_HEARD;
    if (byte == TUNING_DEVICE_IN_USE && !app->is_busy) app->is_busy = app->is_outdated = true;
  }
}

static stop_request wants_stop(void *context) {
  app_link *app = context;
  listen(app);
  if (app->request.task == TUNING_STEP && !is_free(&app->foreground_lock)) app->is_outdated = true;
  return app->is_outdated || helper_is_dismissed() ? STOP_NOW : STOP_NEVER;
}

tune_request app_engine_request(app_link *app, const context *c) {
  listen(app);
  app->is_outdated = false;
  tune_request request = {
      .settings = {.run_limit = USUAL_RUN_SECONDS, .build_limit = USUAL_BUILD_SECONDS},
      .strategy = strategies[0],
      .spares_finished = true,
      .incumbent = *app->request.config ? app->request.config : NULL,
      .is_busy = app->is_busy,
      .observer = {report, wants_stop, app}};
  context_fill_request(c, &request);
  return request;
}

// Waits until `is_ready` holds. The layer takes no news of that.
static kw_status wait_for(app_link *app, bool (*is_ready)(machine_lock *), machine_lock *lock) {
  const bool tells = app->request.task != TUNING_OF_LAUNCHES;
  const double start = os_seconds();
  if (is_ready(lock)) return KW_OK;
  if (tells) app_send(app, TUNING_WAITS, "waiting for another application's tuning");
  do {
    if (helper_is_dismissed()) return FAIL(KW_CANCELLED, "the tuning was cancelled");
    os_sleep(retry_seconds);
  } while (!is_ready(lock));
  app->waited += os_seconds() - start;
  if (tells) app_send(app, TUNING_GOES_ON, "starting");
  return KW_OK;
}

kw_status app_give_way(app_link *app) {
  return is_waited_for(app) ? KW_OK : wait_for(app, is_free, &app->foreground_lock);
}

kw_status app_take_problem(app_link *app, const context *c, uint64_t problem) {
  const uint64_t hash =
      hash_string(problem + file_inspect(c->db_path.data).identity, c->device.target.hex);
  const char *name = must_format("kwhet-problem-%d", (int)(hash % LOCK_COUNT));
  TRY(machine_lock_open(&app->background_lock, must_format("%s.background", name)));
  kw_status status = machine_lock_open(&app->foreground_lock, must_format("%s.foreground", name));
  if (status) {
    machine_lock_close(&app->background_lock);
    return status;
  }
  status = wait_for(app, machine_lock_try,
                    is_waited_for(app) ? &app->foreground_lock : &app->background_lock);
  if (status) app_leave_problem(app);
  return status;
}

void app_leave_problem(app_link *app) {
  machine_lock_close(&app->background_lock);
  machine_lock_close(&app->foreground_lock);
}
