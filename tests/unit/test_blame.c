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
      cmocka_unit_test(if_all_disagree_the_reference_is_suspected),
  };
  return cmocka_run_group_tests(tests, NULL, fake_close);
}
