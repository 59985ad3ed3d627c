// kwhet_tune and kwhet_tune_in_background, with the real command. It also runs under
// ThreadSanitizer. tests/command/test_in_app.py has what takes several applications, or killing
// one.
#include <math.h>

#include "base/os/clock.h"
#include "base/os/system.h"
#include "tests/support/results.h"

// Its twenty variants differ only in how many idle items they launch, and so share one build.
static const char code[] =
    "return { name = 't', shape = { dim('n') },\n"
    "args = function(s) return { input('x', 'f32', { s.n }), output('y', 'f32', { s.n }) } end,\n"
    "params = { param('idle', { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, "
    "19 }) },\n"
    "source = [[kernel void k(global const float *x, global float *y, ulong n) {\n"
    "  if (get_global_id(0) < n) y[get_global_id(0)] = x[get_global_id(0)] + 1; }]],\n"
    "launch = function(p, s) return { { kernel = 'k', args = { 'x', 'y', u64(s.n) },\n"
    "  items = { round_up(s.n, 8) + 8 * p.idle }, group = { 8 } } } end }";

static const char *db_path, *template_path;
static kwhet *k;
static kwhet_plan *plan;

static void begin(const char *name) {
  kwhet_plan_destroy(plan);
  kwhet_close(k);
  system_set_variable("KWHET_COMMAND", KWHET_BUILT_COMMAND);
  db_path = temporary_path(name);
  assert_ok(kwhet_open(rig.context, rig.device.handle, db_path, &k));
  assert_ok(kwhet_plan_create(k, template_path, "n=64", &plan));
}

static void check_call(void) {
  float x[64], y[64];
  for (size_t i = 0; i < COUNT_OF(x); i++) x[i] = y[i] = (float)i;
  cl_mem from = buffer_of(x, sizeof x), to = buffer_of(y, sizeof y);
  const kwhet_arg args[] = {KWHET_ARG(from), KWHET_ARG(to)};
  assert_ok(kwhet_enqueue(plan, rig.queue, 2, args, 0, NULL, NULL));
  buffer_read(to, y, sizeof y);
  for (size_t i = 0; i < COUNT_OF(x); i++) assert_true(y[i] == x[i] + 1);
  buffer_release(from);
  buffer_release(to);
}

typedef struct {
  kwhet_progress last;
  size_t cancels_at;  // trials
  bool calls_plan;
} watcher;

static int watch(void *user, const kwhet_progress *progress) {
  watcher *w = user;
  assert_true(progress->fraction >= w->last.fraction && *progress->activity);
  w->last = *progress;
  if (w->calls_plan) check_call();
  return w->cancels_at && progress->trials >= w->cancels_at;
}

static kwhet_status tune(size_t trials, watcher *w) {
  const kwhet_tune_options options = {sizeof options, 0, trials, watch, w};
  return kwhet_tune(k, template_path, "n=64", &options);
}

static const char *winners(void) {
  return query(db_path, "SELECT conditions FROM winners");
}

static const char *tuning_when_over(void) {
  for (;; os_sleep(0.02)) {
    const char *state = kwhet_plan_info(plan, "tuning");
    assert_ok(kwhet_plan_refresh(plan));
    check_call();
    if (strcmp(state, "waiting") != 0 && strcmp(state, "running") != 0) return state;
  }
}

TEST(a_cancelled_tuning_keeps_its_trials_and_the_next_resumes) {
  watcher cancelling = {.cancels_at = 1}, patient = {0};
  begin("cancelled.db");
  assert_refused(tune(20, &cancelling), KWHET_CANCELLED, "cancelled");
  assert_true(cancelling.last.fraction < 1);
  char first[128];
  snprintf(first, sizeof first, "%s", query(db_path, "SELECT id, ms FROM trial WHERE id = 1"));
  assert_has(first, "1|");
  assert_ok(tune(20, &patient));
  assert_true(patient.last.fraction == 1 && patient.last.trials == 20 && patient.last.best_ms > 0);
  assert_string_equal(query(db_path, "SELECT id, ms FROM trial WHERE id = 1"), first);
  assert_ok(kwhet_plan_refresh(plan));
  assert_string_equal(kwhet_plan_info(plan, "origin"), "tuned");
  check_call();

  // The space has nothing more, so there is nothing to do.
  const char *const finals = "SELECT ms, spread, tuned_at FROM winners";
  snprintf(first, sizeof first, "%s", query(db_path, finals));
  assert_ok(kwhet_tune(k, template_path, "n=64", NULL));
  assert_string_equal(query(db_path, finals), first);
}

TEST(busy_times_give_way_to_quiet_ones_and_never_displace_them) {
  begin("busy.db");
  assert_ok(tune(2, &(watcher){.calls_plan = true}));
  assert_string_equal(winners(), "warm,generated,busy;");
  assert_string_equal(query(db_path, "SELECT count(*) FROM device_limits"), "0;");
  assert_ok(tune(2, &(watcher){0}));
  assert_string_equal(winners(), "warm,generated;");
  assert_ok(tune(20, &(watcher){.calls_plan = true}));
  assert_string_equal(winners(), "warm,generated;");
  assert_ok(kwhet_tune_in_background(k, NULL));
  assert_ok(kwhet_plan_refresh(plan));
  assert_string_equal(kwhet_plan_info(plan, "tuning"), "done");
}

TEST(the_background_goes_through_its_steps_beside_calls) {
  begin("background.db");
  assert_string_equal(kwhet_plan_info(plan, "tuning"), "off");
  assert_ok(kwhet_tune_in_background(k, &(kwhet_tune_options){.seconds = 0.5}));
  assert_ok(kwhet_plan_refresh(plan));
  assert_string_equal(tuning_when_over(), "out_of_time");
  assert_ok(kwhet_tune_in_background(k, &(kwhet_tune_options){.seconds = 3600}));
  assert_string_equal(tuning_when_over(), "done");
  assert_string_equal(kwhet_plan_info(plan, "origin"), "tuned");
  assert_string_equal(query(db_path, "SELECT count(*), conditions FROM trials GROUP BY 2"),
                      "20|warm,generated,busy;");
}

TEST(the_background_gives_way_to_a_call_that_is_waited_for) {
  begin("both.db");
  assert_ok(kwhet_tune_in_background(k, &(kwhet_tune_options){.seconds = 3600}));
  assert_ok(kwhet_plan_refresh(plan));
  while (!strcmp(kwhet_plan_info(plan, "tuning"), "waiting")) os_sleep(0.01);
  assert_ok(tune(2, &(watcher){0}));
  assert_string_equal(tuning_when_over(), "done");
  assert_string_equal(winners(), "warm,generated;");
}

TEST(trouble_costs_only_the_tuning) {
  begin("trouble.db");
  assert_refused(kwhet_tune(k, "absent", "n=1", NULL), KWHET_UNKNOWN_KERNEL, "absent");
  assert_refused(kwhet_tune(k, template_path, "m=1", NULL), KWHET_BAD_SHAPE, "'m'");
  assert_refused(kwhet_tune(k, "fir", "n=0,taps=3", NULL), KWHET_BAD_SHAPE, "nothing to tune");
  assert_refused(kwhet_tune(k, NULL, "", NULL), KWHET_INVALID_ARGUMENT, "kernel is NULL");
  system_set_variable("KWHET_COMMAND", temporary_path("absent"));
  assert_refused(tune(1, &(watcher){0}), KWHET_SYSTEM_ERROR, "cannot run");
  assert_ok(kwhet_tune_in_background(k, NULL));
  assert_ok(kwhet_plan_refresh(plan));
  assert_has(tuning_when_over(), "failed: cannot run");

  write_file("file", "");
  begin("file/below.db");
  assert_refused(tune(1, &(watcher){0}), KWHET_DATABASE_ERROR, "file");
  assert_ok(kwhet_tune_in_background(k, NULL));
  assert_ok(kwhet_plan_refresh(plan));
  assert_has(tuning_when_over(), "failed: ");
  assert_string_equal(kwhet_plan_info(plan, "origin"), "default");
}

TEST(options_may_be_of_another_release) {
  struct {
    kwhet_tune_options options;
    size_t added;
  } later = {{sizeof later}, 0};
  begin("options.db");
  assert_ok(kwhet_tune_in_background(k, &later.options));
  later.added = 1;
  assert_refused(kwhet_tune_in_background(k, &later.options), KWHET_UNSUPPORTED, "lacks");
  kwhet_tune_options options = {offsetof(kwhet_tune_options, progress), .progress = watch};
  assert_ok(kwhet_tune_in_background(k, &options));
  options.size = sizeof options;
  assert_refused(kwhet_tune_in_background(k, &options), KWHET_INVALID_ARGUMENT, "no callback");
  options.size = 3;
  assert_refused(kwhet_tune(k, "fir", "", &options), KWHET_INVALID_ARGUMENT, "sizeof");
  options = (kwhet_tune_options){.seconds = NAN};
  assert_refused(kwhet_tune(k, "fir", "", &options), KWHET_INVALID_ARGUMENT, "seconds");
}

static int set_up(void **state) {
  template_path = write_file("t.lua", code);
  return rig_open(state);
}

static int tear_down(void **state) {
  kwhet_plan_destroy(plan);
  kwhet_close(k);
  return rig_close(state);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_cancelled_tuning_keeps_its_trials_and_the_next_resumes),
      cmocka_unit_test(busy_times_give_way_to_quiet_ones_and_never_displace_them),
      cmocka_unit_test(the_background_goes_through_its_steps_beside_calls),
      cmocka_unit_test(the_background_gives_way_to_a_call_that_is_waited_for),
      cmocka_unit_test(trouble_costs_only_the_tuning),
      cmocka_unit_test(options_may_be_of_another_release),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
