// Which variant pays when a worker dies or stalls, with made-up workers and times.
#include "tests/support/fake_workers.h"

enum { VARIANTS = 8, CULPRIT = 5 };

static fake_fault fault;

// On a CPU several variants share a job, so the others' results show that they were not blamed.
static kw_status tune_on_cpu(fake_outcome (*behave)(fake_call), fake_fault with) {
  fake_open(VARIANTS, (const int[]){1000, 0});
  fake.device.is_cpu = true;
  fake.behave = behave;
  fault = with;
  return fake_tune();
}

static const char *troubles(void) {
  assert_int_equal(fake.results.all->trials.tried, VARIANTS);
  return fake_query(
      "SELECT json_extract(config, '$.v'), status, detail FROM trials WHERE status != 'ok'");
}

static fake_outcome always(fake_call c) {
  return (fake_outcome){.ms = 1, .fault = c.v == CULPRIT ? fault : FAKE_FINE};
}

TEST(a_fault_costs_one_variant) {
  static const struct {
    fake_fault fault;
    const char *trial;
  } cases[] = {
      {FAKE_CRASHES, "5|crash|crashed: a made-up signal;"},
      {FAKE_CRASHES_COMPILER, "5|crash|the compiler crashed: a made-up signal;"},
      {FAKE_HANGS,
       "5|timeout|still running after 2 s, and also at a small shape: a loop is probably "
       "endless;"},
      {FAKE_HANGS_COMPILER,
       "5|timeout|still compiling after 60 s; a higher --build-timeout tries it again;"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    assert_ok(tune_on_cpu(always, cases[i].fault));
    assert_string_equal(troubles(), cases[i].trial);
  }
}

static fake_outcome only_once(fake_call c) {
  static bool has_crashed;
  const bool crashes = c.v == CULPRIT && !has_crashed;
  has_crashed |= crashes;
  return (fake_outcome){.ms = 1, .fault = crashes ? fault : FAKE_FINE};
}

TEST(a_crash_that_a_new_worker_does_not_repeat_is_not_the_variants) {
  assert_ok(tune_on_cpu(only_once, FAKE_CRASHES));
  assert_string_equal(troubles(), "");
  assert_int_equal(fake.workers_started, 3);
}

static fake_outcome except_when_small(fake_call c) {
  return (fake_outcome){.ms = 1,
                        .fault = c.v == CULPRIT && c.kind != JOB_PROBE ? fault : FAKE_FINE};
}

TEST(a_run_that_is_cut_off_but_ends_at_a_small_shape_is_only_slow) {
  assert_ok(tune_on_cpu(except_when_small, FAKE_HANGS));
  assert_string_equal(troubles(), "5|slow|cut off after 2 s, far behind the best time;");
  assert_true(fake.now < USUAL_RUN_SECONDS);
}

static fake_outcome in_a_batch(fake_call c) {
  return (fake_outcome){.ms = 1, .fault = c.v == FAKE_BATCH ? fault : FAKE_FINE};
}

TEST(a_fault_in_a_shared_build_costs_no_variant) {
  assert_ok(tune_on_cpu(in_a_batch, FAKE_CRASHES_COMPILER));
  assert_string_equal(troubles(), "");
  assert_ok(tune_on_cpu(in_a_batch, FAKE_HANGS_COMPILER));
  assert_string_equal(troubles(), "");
  assert_true(fake.now > USUAL_BUILD_SECONDS);
}

static fake_outcome in_the_reference(fake_call c) {
  return (fake_outcome){.ms = 1, .fault = c.v == FAKE_REFERENCE ? fault : FAKE_FINE};
}

TEST(a_fault_of_the_reference_ends_the_tuning) {
  assert_refused(tune_on_cpu(in_the_reference, FAKE_CRASHES), KW_TEMPLATE,
                 "the reference failed: a made-up signal");
  assert_refused(tune_on_cpu(in_the_reference, FAKE_HANGS), KW_TEMPLATE, "still busy after 60 s");
  assert_string_equal(fake_query("SELECT count(*) FROM trials"), "0;");
}

static int troubles_left;

static fake_outcome troubled(fake_call c) {
  const bool strikes = (c.v == CULPRIT || c.v == FAKE_REFERENCE) && troubles_left % 100 > 0;
  troubles_left -= strikes;
  if (c.v == FAKE_REFERENCE && !strikes) troubles_left /= 100;
  return (fake_outcome){.ms = c.v == CULPRIT ? 0.9 : 1, .fault = strikes ? fault : FAKE_FINE};
}

TEST(a_kill_or_a_pause_from_outside_is_no_verdict) {
  static const fake_fault faults[] = {FAKE_IS_KILLED, FAKE_IS_PAUSED};
  for (size_t i = 0; i < COUNT_OF(faults); i++) {
    troubles_left = 2 * 100 + 3;  // for the variant, and before that for the reference
    assert_ok(tune_on_cpu(troubled, faults[i]));
    assert_string_equal(troubles(), "");
    assert_int_equal(fake_winner(0), CULPRIT);

    troubles_left = 99 * 100;
    fake.request.fresh = true;
    assert_ok(fake_tune());
    assert_has(fake.results.all->trials.by_status[TRIAL_CRASH].detail, "not stored");
    assert_string_equal(troubles(), "");
    assert_string_equal(fake_query("SELECT config FROM winners"), "{\"v\":5};");
  }
}

TEST(one_overrun_is_confirmed_in_a_fresh_worker) {
  troubles_left = 100;
  assert_ok(tune_on_cpu(troubled, FAKE_HANGS));
  assert_string_equal(troubles(), "");
}

static fake_outcome short_of_memory(fake_call c) {
  const bool fails = c.v == CULPRIT && (c.served > 0 || fake.workers_started < 3);
  return (fake_outcome){c.v == CULPRIT ? 2 : 1, .status = fails ? TRIAL_LAUNCH_ERROR : TRIAL_OK,
                        .detail = "CL_MEM_OBJECT_ALLOCATION_FAILURE"};
}

TEST(a_shortage_of_memory_is_tried_again_in_a_fresh_worker) {
  assert_ok(tune_on_cpu(short_of_memory, FAKE_FINE));
  assert_int_equal(fake.results.all->trials.failed, 0);
}

TEST(a_watchdogs_reset_is_named_and_not_provoked_again) {
  fake_open(VARIANTS, (const int[]){1000, 0});
  fake.device.may_have_watchdog = true;
  fake.behave = always;
  fault = FAKE_IS_RESET;
  assert_ok(fake_tune());
  assert_has(troubles(), "5|timeout|was ended after 2 s, probably by the watchdog");
  assert_int_equal(fake.workers_started, 3);
}

TEST(a_probe_of_the_limits_that_fails_costs_only_those_and_seconds) {
  static const fake_fault faults[] = {FAKE_CRASHES, FAKE_HANGS};
  for (size_t i = 0; i < COUNT_OF(faults); i++) {
    fake_open(VARIANTS, (const int[]){1000, 0});
    fake.behave = always;
    fault = FAKE_FINE;
    fake.limits_fault = faults[i];
    assert_ok(fake_tune());
    assert_string_equal(troubles(), "");
    assert_string_equal(fake_query("SELECT count(*) FROM device_limits"), "0;");
    assert_true(fake.now < 10);
  }
}

static fake_outcome all_wrong(fake_call c) {
  (void)c;
  return (fake_outcome){.ms = 1, .status = TRIAL_WRONG};
}

TEST(if_all_disagree_the_reference_is_suspected) {
  assert_refused(tune_on_cpu(all_wrong, FAKE_FINE), KW_TEMPLATE,
                 "the reference is the likely culprit");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_fault_costs_one_variant),
      cmocka_unit_test(a_crash_that_a_new_worker_does_not_repeat_is_not_the_variants),
      cmocka_unit_test(a_run_that_is_cut_off_but_ends_at_a_small_shape_is_only_slow),
      cmocka_unit_test(a_fault_in_a_shared_build_costs_no_variant),
      cmocka_unit_test(a_fault_of_the_reference_ends_the_tuning),
      cmocka_unit_test(a_kill_or_a_pause_from_outside_is_no_verdict),
      cmocka_unit_test(one_overrun_is_confirmed_in_a_fresh_worker),
      cmocka_unit_test(a_shortage_of_memory_is_tried_again_in_a_fresh_worker),
      cmocka_unit_test(a_watchdogs_reset_is_named_and_not_provoked_again),
      cmocka_unit_test(a_probe_of_the_limits_that_fails_costs_only_those_and_seconds),
      cmocka_unit_test(if_all_disagree_the_reference_is_suspected),
  };
  return cmocka_run_group_tests(tests, NULL, fake_close);
}
