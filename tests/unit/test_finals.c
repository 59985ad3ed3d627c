// How a winner is chosen, with made-up workers and times.
#include "tests/support/fake_workers.h"
#include "tuner/engine/stages/budget.h"
#include "tuner/engine/stages/choose_winner.h"

static const int one_size[] = {1000, 0};
static const char stored_winner[] =
    "SELECT json_extract(config, '$.v'), ms, default_ms FROM winners";

static fake_outcome lucky_trial(fake_call c) {
  const double ms[] = {2, 1.1, c.kind == JOB_TRIAL ? 0.9 : 1.2, 1.0, c.kind == JOB_TRIAL ? 5 : 0.5};
  return (fake_outcome){.ms = c.v < 0 ? 9 : ms[c.v]};
}

TEST(the_finals_outrank_a_lucky_trial_and_leave_out_a_distant_one) {
  fake_open(5, one_size);
  fake.behave = lucky_trial;
  assert_ok(fake_tune());
  assert_string_equal(fake_query(stored_winner), "3|1.0|2.0;");
  assert_true(fake.results.all->winner.reference_ms == 9);
  assert_string_equal(fake_query("SELECT count(*) FROM program_binary"), "1;");
}

TEST(on_a_gpu_a_search_that_ends_late_still_has_several_finalists) {
  time_budget b = {.deadline = 9, .workers = 12, .reference = {0.5, 0.02, 0.001}};
  const double quick_ms = 0.005, long_ms = 100, late = 8.9;
  assert_in_range(budget_finalists(&b, quick_ms, late, false), 5, 10);
  assert_int_equal(budget_finalists(&b, quick_ms, late, true), 1);
  assert_int_equal(budget_finalists(&b, long_ms, late, false), 1);
  b.on_cpu = true;
  assert_int_equal(budget_finalists(&b, quick_ms, late, false), 1);
}

TEST(the_kernel_as_written_is_a_finalist_unless_its_trial_was_hopeless) {
  for (int ms = 2; ms <= 4; ms += 2) {
    log_entry entries[] = {
        {.known = true, .status = TRIAL_OK, .variant = {"rewritten"}, .time = {.ms = 1}},
        {.known = true, .status = TRIAL_OK, .variant = {"written"}, .time = {.ms = ms}},
    };
    const trial_log log = {.entries = entries, .count = 2, .reference = {"written"}};
    static job finals;
    job_init(&finals, JOB_FINALS, "n=1", NULL);
    enter_fastest(&finals, &log, 2);
    enter_reference(&finals, &log);
    assert_int_equal(finals.count, ms == 2 ? 2 : 1);
  }
}

static double rival_ms, rival_jitter;

static fake_outcome rival(fake_call c) {
  return c.v == 2 ? (fake_outcome){.ms = rival_ms, .jitter = rival_jitter}
                  : (fake_outcome){.ms = c.v == 1 ? 1 : 2};
}

TEST(without_a_winner_the_variant_in_use_stays_unless_another_is_clearly_faster) {
  fake_open(3, one_size);
  fake.behave = rival;
  fake.request.incumbent = "{\"v\":1}";
  rival_ms = 0.998;
  rival_jitter = 0;
  assert_ok(fake_tune());
  assert_int_equal(fake_winner(0), 1);
}

TEST(the_previous_winner_stays_unless_another_is_clearly_faster) {
  static const struct {
    double ms, jitter;
    int winner;
  } cases[] = {{1.1, 0, 1}, {0.998, 0, 1}, {0.95, 0.2, 1}, {0.95, 0.001, 2}};
  fake_open(3, one_size);
  fake.behave = rival;
  fake.request.fresh = true;
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    rival_ms = cases[i].ms;
    rival_jitter = cases[i].jitter;
    assert_ok(fake_tune());
    assert_int_equal(fake_winner(0), cases[i].winner);
    assert_int_equal(fake.results.all->kept_previous, i == 1 || i == 2);
  }
}

static double default_ms;

static fake_outcome close_default(fake_call c) {
  return (fake_outcome){.ms = c.v == 1 ? 1 : default_ms};
}

TEST(a_previous_winner_that_is_slower_than_the_default_does_not_stay) {
  fake_open(2, one_size);
  fake.behave = close_default;
  for (int winner = 1; winner >= 0; winner--) {
    default_ms = winner ? 2 : 0.999;
    assert_ok(fake_tune());
    assert_int_equal(fake_winner(0), winner);
  }
}

static int full_size_calls;

static fake_outcome slow_reference(fake_call c) {
  full_size_calls += (c.v == FAKE_REFERENCE || c.kind == JOB_CHECK) && c.n >= 1000;
  return (fake_outcome){.ms = c.v == FAKE_REFERENCE ? 5000 : 1};
}

TEST(a_slow_reference_is_needed_once_at_full_size) {
  fake_open(5, one_size);
  fake.behave = slow_reference;
  fake.request.seconds = 20;
  assert_ok(fake_tune());
  assert_int_equal(fake.results.all->trials.tried, 5);
  assert_int_equal(full_size_calls, 1);
}

// The fast variant fails in the finals, and the slow one is wrong when it is built alone.
static fake_outcome slow_and_wrong_alone(fake_call c) {
  const bool is_wrong = c.kind != JOB_TRIAL && c.v >= 0 && c.n == 1000;
  return (fake_outcome){.ms = c.v == 0 ? 1500 : 300, .status = is_wrong ? TRIAL_WRONG : TRIAL_OK};
}

TEST(a_finalist_that_kept_the_time_of_its_trial_is_verified_alone_before_it_wins) {
  fake_open(2, one_size);
  fake.behave = slow_and_wrong_alone;
  fake.request.seconds = 30;
  assert_ok(fake_tune());
  assert_string_equal(fake_query(stored_winner), "");
}

static int first_wrong_at_one;

static fake_outcome wrong_at_one(fake_call c) {
  const bool is_wrong = c.kind == JOB_CHECK && c.n == 1 && c.v >= first_wrong_at_one;
  return (fake_outcome){.ms = 100.0 - c.v, .status = is_wrong ? TRIAL_WRONG : TRIAL_OK};
}

TEST(a_finalist_that_fails_at_another_shape_makes_way_for_the_next) {
  fake_open(5, one_size);
  fake.behave = wrong_at_one;
  first_wrong_at_one = 3;
  assert_ok(fake_tune());
  assert_int_equal(fake_winner(0), 2);
  assert_string_equal(
      fake_query("SELECT config, detail FROM trials WHERE status = 'wrong' ORDER BY 1"),
      "{\"v\":3}|at n=1: made up;{\"v\":4}|at n=1: made up;");
}

TEST(when_the_fastest_keep_failing_the_default_wins) {
  fake_open(40, one_size);
  fake.behave = wrong_at_one;
  first_wrong_at_one = 1;
  assert_ok(fake_tune());
  assert_int_equal(fake_winner(0), 0);
  assert_int_equal(fake.results.all->trials.failed, 11);
}

TEST(a_stored_winner_that_now_fails_is_dropped) {
  fake_open(2, one_size);
  fake.behave = wrong_at_one;
  first_wrong_at_one = 2;
  assert_ok(fake_tune());
  assert_string_equal(fake_query(stored_winner), "1|99.0|100.0;");
  first_wrong_at_one = 0;
  assert_ok(fake_tune());
  assert_int_equal(fake_winner(0), -1);
  assert_string_equal(fake_query(stored_winner), "");
}

TEST(one_request_to_stop_still_stores_a_winner_and_two_do_not) {
  for (int twice = 0; twice <= 1; twice++) {
    fake_open(90, one_size);
    fake.behave = wrong_at_one;
    first_wrong_at_one = 90;
    fake.stop_soon_at = 3;
    if (twice) fake.stop_now_at = 3.05;
    assert_ok(fake_tune());
    assert_in_range(fake.results.all->trials.tried, 2, 20);
    assert_string_equal(fake_query("SELECT count(*) FROM winners"), twice ? "0;" : "1;");
    assert_true(fake.now < (twice ? 3.3 : 8));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_finals_outrank_a_lucky_trial_and_leave_out_a_distant_one),
      cmocka_unit_test(on_a_gpu_a_search_that_ends_late_still_has_several_finalists),
      cmocka_unit_test(the_kernel_as_written_is_a_finalist_unless_its_trial_was_hopeless),
      cmocka_unit_test(without_a_winner_the_variant_in_use_stays_unless_another_is_clearly_faster),
      cmocka_unit_test(the_previous_winner_stays_unless_another_is_clearly_faster),
      cmocka_unit_test(a_previous_winner_that_is_slower_than_the_default_does_not_stay),
      cmocka_unit_test(a_slow_reference_is_needed_once_at_full_size),
      cmocka_unit_test(a_finalist_that_kept_the_time_of_its_trial_is_verified_alone_before_it_wins),
      cmocka_unit_test(a_finalist_that_fails_at_another_shape_makes_way_for_the_next),
      cmocka_unit_test(when_the_fastest_keep_failing_the_default_wins),
      cmocka_unit_test(a_stored_winner_that_now_fails_is_dropped),
      cmocka_unit_test(one_request_to_stop_still_stores_a_winner_and_two_do_not),
  };
  return cmocka_run_group_tests(tests, NULL, fake_close);
}
