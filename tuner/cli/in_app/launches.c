#include "tuner/cli/in_app/launches.h"

#include <math.h>

#include "base/memory.h"
#include "base/os/clock.h"
#include "base/os/path.h"
#include "tuner/cli/program/record.h"
#include "tuner/cli/program/tune_kind.h"

// The rewriter's default has most of the gain, so a kind gets only one short search.
enum { KIND_TRIALS = 12 };
static const double kind_seconds = 30, least_kind_seconds = 1;
static const uint64_t most_recorded_bytes = 1 << 30;
// A kind is worth tuning once it has taken this share of the time since the program started.
static const double least_share = 0.01;
// The recording is read less and less often while it has nothing to tune. The first wait also lets
// the scalars that change show that they do.
static const double first_wait_seconds = 2, longest_wait_seconds = 30, nap_seconds = 0.05;

typedef struct {
  app_link *app;
  context *context;
  temp_folder recording;
  const char *folder;
  device_list devices;  // empty until there is something to tune
  hash_index handled;   // kinds
  double started, seconds_left;
} launch_tuning;

static void nap(double seconds) {
  for (const double end = os_seconds() + seconds; !helper_is_dismissed() && os_seconds() < end;)
    os_sleep(nap_seconds);
}

static uint64_t hash_of(const capture_kind *k) {
  return hash_string(hash_string(k->program + k->hash, k->kernel), k->device_id.hex);
}

static const captured_kind *next_kind(const launch_tuning *t, const captured_run *run) {
  const double least = least_share * (os_seconds() - t->started);
  for (const captured_kind *k = run->kinds; k < run->kinds + run->kind_count; k++) {
    if (k->seconds >= least && k->launch_count && !k->kind.obstacle &&
        !index_get(&t->handled, hash_of(&k->kind), NULL))
      return k;
  }
  return NULL;
}

// A template's text follows the data that was seen, so storing it again could outdate a winner of
// another run, which may have been timed in quiet.
static kw_status has_winner(const context *c, const char *name, bool *has_one) {
  const db_filter filter = {name, c->device.id.hex, c->device.driver, .damaged = NULL};
  arena memory = {0};
  db_winner *all;
  size_t count = 0;
  const kw_status status = db_winners(c->database, &filter, &memory, &all, &count);
  arena_free(&memory);
  *has_one = count > 0;
  return status;
}

static kw_status tune_unless_done(launch_tuning *t, kind_task task) {
  bool is_done;
  TRY(has_winner(t->context, task.template->name, &is_done));
  if (is_done) return KW_OK;
  tune_request options = app_engine_request(t->app, t->context);
  options.trials = KIND_TRIALS;
  kind_tuner tuner = {t->context, &options, .is_exact = false};
  tune_results results = {0};
  const double start = os_seconds();
  task.deadline = start + fmin(kind_seconds, t->seconds_left);
  const kw_status status = tune_kind(&tuner, &task, &results);
  t->seconds_left -= os_seconds() - start;
  arena_free(&results.memory);
  kind_tuner_close(&tuner);
  return status;
}

static kw_status tune_alone(launch_tuning *t, const captured_run *run, const captured_kind *k,
                            captured_template *template) {
  context *c = t->context;
  if (!t->devices.count) TRY(devices_find(&t->devices));
  TRY(program_device_of(k, &t->devices, NULL, &c->device_index));
  c->device = t->devices.all[c->device_index];
  TRY(captured_template_make(run, k, &c->device, template));
  TRY(app_take_problem(t->app, c, hash_string(0, template->name)));
  const kw_status status = tune_unless_done(t, (kind_task){run, k, template, &c->device, 0});
  app_leave_problem(t->app);
  return status;
}

// Trouble with one kind costs that kind, but trouble with the database ends all.
static kw_status tune_next(launch_tuning *t, captured_run *run, bool *has_found) {
  TRY(captured_run_read(t->folder, t->context->database, run));
  const captured_kind *k = next_kind(t, run);
  *has_found = k != NULL;
  if (!k) return KW_OK;
  index_put(&t->handled, hash_of(&k->kind), 0);
  TRY(captured_run_store_origins(run, t->context->database));
  captured_template template = {0};
  const kw_status status = tune_alone(t, run, k, &template);
  arena_free(&template.memory);
  if (status == KW_DATABASE) return status;
  t->app->reply.status = status;
  app_send(t->app, TUNING_HAS_NEWS,
           must_format("%s %s%s", k->kind.kernel,
                       status ? "cannot be tuned: " : "has been tuned in the background",
                       status ? error_text() : ""));
  return KW_OK;
}

static kw_status follow_program(launch_tuning *t) {
  context *c = t->context;
  TRY(db_open(c->db_path.data, DB_WRITE, WRITER_PATIENCE_MS, &c->database));
  for (double wait = first_wait_seconds; t->seconds_left >= least_kind_seconds;) {
    nap(wait);
    if (helper_is_dismissed()) break;
    captured_run run = {0};
    bool has_found = false;
    const kw_status status = tune_next(t, &run, &has_found);
    captured_run_free(&run);
    TRY(status);
    wait = has_found ? 0 : fmin(wait + first_wait_seconds, longest_wait_seconds);
  }
  return KW_OK;
}

static kw_status begin_recording(launch_tuning *t) {
  text whole = {0};
  TRY(devices_prepare_drivers(&t->context->folder));
  TRY(temp_folder_open(&t->recording));
  path_add_absolute(t->recording.path.data, &whole);
  t->folder = must_keep_text(&t->context->memory, &whole);
  return captured_run_begin(t->folder, most_recorded_bytes, false);
}

// The recording is removed only once the layer has let go, or it might write there again.
kw_status tune_launches(app_link *app, context *c) {
  launch_tuning *t = must_alloc_in(&c->memory, 1, sizeof *t);
  t->app = app;
  t->context = c;
  t->started = os_seconds();
  t->seconds_left = app->request.seconds;
  kw_status status = begin_recording(t);
  if (!status) {
    app_send(app, TUNING_RECORDS, t->folder);
    app->reply.status = status = follow_program(t);
    app_send(app, TUNING_ENDED, status ? error_text() : "its budget is spent");
    nap(INFINITY);
  }
  index_free(&t->handled);
  temp_folder_close(&t->recording);
  return status;
}
