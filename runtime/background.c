#include "runtime/background.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/clock.h"
#include "base/os/mutex.h"
#include "base/os/path.h"
#include "base/os/thread.h"
#include "runtime/catalog.h"
#include "runtime/command.h"
#include "runtime/log.h"

enum {
  MOST_SHAPES = 1024,
  // A command that ends without an answer may have been killed by chance, so it gets a second try.
  MOST_SILENT_ENDS = 2,
};
// The application gets this long to show which shapes it uses most.
static const double first_wait_seconds = 1, nap_seconds = 0.05;
// A step of fewer seconds would only start the workers.
static const double least_step_seconds = 1;
// A shape's first step is brief, so that it soon has a winner. Each further one may take twice as
// long, so that even a slow kernel on a loaded machine gets beyond its default.
static const double first_step_seconds = 20, most_step_seconds = 160;

// A longer time between two looks at the command means that the application was paused.
static const double most_tick_seconds = 1;

static const char waiting[] = "waiting", running[] = "running", done[] = "done";
static const char spent[] = "out_of_time";

struct background {
  helper_program command;
  bool logs;
  atomic_bool must_stop;
  tuning_request request;  // the thread's
  mutex lock;              // guards everything below, and each shape's own fields
  wanted_shape *shapes;
  size_t shape_count, trials;
  double seconds_left;
  thread *thread;
  bool is_running;
};

kw_status background_open(const char *db_path, const device_info *device, background **out) {
  background *b = calloc(1, sizeof *b);
  *out = NULL;
  if (!b) return FAIL_MEMORY();
  mutex_open(&b->lock);
  atomic_init(&b->must_stop, false);
  b->logs = log_is_on();
  b->request.task = TUNING_STEP;
  kw_status status = request_set_place(&b->request, db_path, device);
  if (!status) status = command_find(&b->command);
  if (status) background_close(b);
  if (!status) *out = b;
  return status;
}

static bool goes_before(const wanted_shape *a, const wanted_shape *b) {
  return !a->steps != !b->steps ? !a->steps : a->uses >= b->uses;
}

// NULL if there is nothing to do, and the thread then counts as ended.
static wanted_shape *take_next(background *b) {
  wanted_shape *next = NULL;
  mutex_lock(&b->lock);
  const bool has_time = b->seconds_left >= least_step_seconds && !b->must_stop;
  for (wanted_shape *w = b->shapes; w; w = w->next) {
    if (w->is_over) continue;
    w->state = has_time ? waiting : spent;
    if (has_time && (!next || goes_before(w, next))) next = w;
  }
  if (next) next->state = running;
  const double allowed = next ? first_step_seconds * exp2((double)next->steps) : 0;
  b->request.seconds = fmin(b->seconds_left, fmin(allowed, most_step_seconds));
  b->request.trials = b->trials;
  b->is_running = next != NULL;
  mutex_unlock(&b->lock);
  return next;
}

typedef struct {
  const background *background;
  double seconds, since;  // it does not count waiting for another application
} step_clock;

static watcher_verdict watch_step(void *context, const tuning_reply *latest) {
  step_clock *clock = context;
  const double now = os_seconds();
  if (latest->news != TUNING_WAITS) clock->seconds += fmin(now - clock->since, most_tick_seconds);
  clock->since = now;
  return clock->background->must_stop ? WATCHER_CANCELS : WATCHER_GOES_ON;
}

static void note_step(wanted_shape *w, kw_status status, const tuning_reply *last) {
  const bool is_silent = status && last->news != TUNING_ENDED;
  w->steps += !is_silent;
  w->silent_ends += is_silent;
  w->is_over = is_silent ? w->silent_ends >= MOST_SILENT_ENDS : status || !last->has_more;
  if (w->is_over && status) text_printf(&w->failure, "failed: %s", error_text());
  w->state = !w->is_over ? waiting : status ? text_string(&w->failure) : done;
}

static void take_step(background *b, wanted_shape *w) {
  step_clock clock = {b, 0, os_seconds()};
  tuning_reply last = {0};
  kw_status status = request_set_problem(&b->request, w->kernel.data, text_string(&w->shape));
  const bool fits = w->config.length < sizeof b->request.config;
  copy_truncated(b->request.config, sizeof b->request.config, fits ? text_string(&w->config) : "");
  if (!status) status = command_run(&b->command, &b->request, watch_step, &clock, &last);
  if (b->logs && status != KW_CANCELLED) {
    log_print("%s %s: a step of tuning in the background %s%s", w->kernel.data,
              text_string(&w->shape), status ? "failed: " : "has ended",
              status ? error_text() : "");
  }
  mutex_lock(&b->lock);
  b->seconds_left -= clock.seconds;
  note_step(w, status, &last);
  mutex_unlock(&b->lock);
}

static void work(void *context) {
  background *b = context;
  for (const double start = os_seconds() + first_wait_seconds;
       !b->must_stop && os_seconds() < start;)
    os_sleep(nap_seconds);
  for (wanted_shape *w; (w = take_next(b));) take_step(b, w);
}

// A thread that is not running has let go of the lock for good, so it can be joined under it.
static void wake(background *b) {
  if (b->is_running) return;
  thread_join(b->thread);
  b->is_running = thread_start(work, b, &b->thread) == KW_OK;
}

void background_set_budget(background *b, double seconds, size_t trials) {
  mutex_lock(&b->lock);
  b->seconds_left = seconds;
  b->trials = trials;
  for (wanted_shape *w = b->shapes; w; w = w->next) {
    if (w->state != spent && w->state != done) continue;
    w->state = waiting;
    w->is_over = false;
  }
  if (b->shapes) wake(b);
  mutex_unlock(&b->lock);
}

static void free_shape(wanted_shape *w) {
  text_free(&w->kernel);
  text_free(&w->shape);
  text_free(&w->config);
  text_free(&w->failure);
  free(w);
}

static wanted_shape *add_shape(background *b, const planned_shape *planned) {
  wanted_shape *w = b->shape_count < MOST_SHAPES ? calloc(1, sizeof *w) : NULL;
  if (!w) return NULL;
  text_add(&w->kernel, planned->kernel);
  text_add(&w->shape, planned->shape);
  text_add(&w->config, planned->config);
  w->edition = planned->edition;
  if (w->kernel.failed || w->shape.failed) {
    free_shape(w);
    return NULL;
  }
  const bool has_time = b->seconds_left >= least_step_seconds;
  atomic_init(&w->uses, 0);
  atomic_init(&w->state, has_time ? waiting : spent);
  w->next = b->shapes;
  b->shapes = w;
  b->shape_count++;
  if (has_time) wake(b);
  return w;
}

static bool is_for(const wanted_shape *w, const planned_shape *planned) {
  return !strcmp(text_string(&w->shape), planned->shape) &&
         !strcmp(w->kernel.data, planned->kernel) && !strcmp(w->edition.hex, planned->edition.hex);
}

// A path is made absolute now, since the application may change its working folder.
wanted_shape *background_want(background *b, planned_shape planned) {
  text name = {0};
  if (catalog_is_path(planned.kernel)) path_add_absolute(planned.kernel, &name);
  if (name.length) planned.kernel = name.data;
  mutex_lock(&b->lock);
  wanted_shape *w = b->shapes;
  while (w && !is_for(w, &planned)) w = w->next;
  if (!w && !name.failed) w = add_shape(b, &planned);
  if (w) w->uses++;
  mutex_unlock(&b->lock);
  text_free(&name);
  return w;
}

void background_close(background *b) {
  if (!b) return;
  b->must_stop = true;
  thread_join(b->thread);
  while (b->shapes) {
    wanted_shape *w = b->shapes;
    b->shapes = w->next;
    free_shape(w);
  }
  helper_program_close(&b->command);
  mutex_close(&b->lock);
  free(b);
}
