// How the engine spends its time, with made-up workers and a made-up clock.
#include <math.h>

#include "tests/support/fake_workers.h"

// The device moves 1 GB/s, so a problem's limit is n / 1000 ms. Only n=1000 is at its limit.
static fake_outcome all_alike(fake_call c) {
  return (fake_outcome){.ms = c.n == 1000 ? 1 : 10};
}

static size_t count_events(tune_event_kind kind, size_t problem) {
  size_t count = 0;
  for (size_t i = 0; i < fake.event_count; i++)
    count += fake.events[i].kind == kind && fake.events[i].problem == problem;
  return count;
}

TEST(the_time_is_shared_equally_and_kept_to) {
  for (int on_cpu = 0; on_cpu <= 1; on_cpu++) {
    fake_open(5000, (const int[]){1000, 2000, 3000, 0});
    fake.device.is_cpu = on_cpu;
    fake.behave = all_alike;
    fake.request.seconds = 90;
    assert_ok(fake_tune());
    assert_in_range(10 * fake.now, 690, 900);
    assert_int_equal(fake.results.count, 3);
    for (size_t i = 0; i < 3; i++) {
      assert_in_range(fake.results.all[i].seconds, 22, 26);
      assert_true(fake_winner(i) >= 0);
    }
  }
}

TEST(a_budget_that_is_too_short_still_gives_the_first_problem_its_default) {
  fake_open(50, (const int[]){1000, 2000, 0});
  fake.behave = all_alike;
  fake.request.seconds = 0.01;
  assert_ok(fake_tune());
  assert_int_equal(fake.results.count, 1);
  assert_int_equal(fake_winner(0), 0);
  assert_int_equal(fake.results.all->trials.tried, 1);
}

TEST(a_limit_on_trials_counts_the_stored_ones) {
  fake_open(50, (const int[]){1000, 0});
  fake.behave = all_alike;
  for (size_t trials = 10; trials <= 30; trials += 10) {
    fake.request.trials = trials;
    assert_ok(fake_tune());
    assert_int_equal(fake.results.all->trials.tried, trials);
    assert_int_equal(fake.results.all->trials.measured, 10);
  }
}

TEST(more_time_goes_to_the_problem_that_is_far_from_its_limit) {
  fake_open(5000, (const int[]){1000, 2000, 0});
  fake.behave = all_alike;
  fake.request.seconds = 100;
  fake.request.sharing = SHARE_BY_GAIN;
  assert_ok(fake_tune());
  assert_int_equal(count_events(EVENT_SEARCH_RESUMES, 0), 0);
  assert_int_equal(count_events(EVENT_SEARCH_RESUMES, 1), 1);
  assert_in_range(fake.results.all[0].seconds, 22, 25);
  assert_in_range(fake.results.all[1].seconds, 50, 58);
  assert_int_equal(fake.results.all[1].trials.measured, fake.results.all[1].trials.tried);
  assert_true(fake.now <= 100);
}

// The search at n=1000 never gets as far as the fastest variant, which the one at n=2000 finds.
static fake_outcome late_best(fake_call c) {
  return (fake_outcome){.ms = c.v == 30 ? 1 : c.n == 1000 ? 200 : 2};
}

TEST(a_neighbours_winner_takes_over_where_it_is_faster) {
  fake_open(40, (const int[]){1000, 2000, 0});
  fake.behave = late_best;
  fake.request.seconds = 30;
  assert_ok(fake_tune());
  assert_int_equal(count_events(EVENT_NEIGHBOUR_WINS, 0), 1);
  assert_int_equal(fake_winner(0), 30);
  assert_in_range(fake.results.all[0].trials.tried, 2, 29);
  assert_string_equal(fake_query("SELECT shape, config FROM winners ORDER BY 1"),
                      "n=1000|{\"v\":30};n=2000|{\"v\":30};");
}

// The variant v=1 has twice the default's speed from n=100 to n=20000, and a fifth of it elsewhere.
static fake_outcome fast_in_the_middle(fake_call c) {
  return (fake_outcome){.ms = c.v != 1 ? 2 : c.n >= 100 && c.n <= 20000 ? 1 : 10};
}

TEST(a_winners_reach_is_followed_until_it_loses) {
  fake_open(2, (const int[]){1000, 0});
  fake.behave = fast_in_the_middle;
  fake.request.seconds = 100;
  assert_ok(fake_tune());
  assert_string_equal(
      fake_query("SELECT key, value FROM winners, json_each(reach) ORDER BY 0 + substr(key, 3)"),
      "n=63|20;n=125|200;n=249|200;n=999|200;n=3999|200;n=15999|200;n=31999|20;n=63999|20;");
}

static int disturbed_timings;

// At n=32001, the default's first timings are twenty times too long.
static fake_outcome disturbed_beyond_the_middle(fake_call c) {
  const bool is_disturbed = c.n == 32001 && c.v == 0 && disturbed_timings-- > 0;
  return is_disturbed ? (fake_outcome){.ms = 40} : fast_in_the_middle(c);
}

TEST(a_surprising_gain_on_a_cpu_counts_only_if_it_repeats) {
  for (int timings = 1; timings <= 2; timings++) {
    fake_open(2, (const int[]){1000, 0});
    fake.device.is_cpu = true;
    fake.behave = disturbed_beyond_the_middle;
    fake.request.seconds = 100;
    disturbed_timings = timings;
    assert_ok(fake_tune());
    assert_string_equal(
        fake_query("SELECT value FROM winners, json_each(reach) WHERE key = 'n=32001'"),
        timings == 1 ? "20;" : "400;");
  }
}

static int crashing_once;

// A crash that is not repeated only delays one worker.
static fake_outcome valley(fake_call c) {
  const bool crashes = c.kind == JOB_TRIAL && c.served > 2 && c.v >= 0 && crashing_once-- == 1;
  return (fake_outcome){.ms = 1 + fabs(c.v - 137.0), .fault = crashes ? FAKE_CRASHES : FAKE_FINE};
}

TEST(the_workers_speeds_do_not_change_what_is_tried) {
  uint64_t tried[2];
  for (int delayed = 0; delayed <= 1; delayed++) {
    fake_open(400, (const int[]){1000, 0});
    fake.behave = valley;
    fake.request.trials = 40;
    crashing_once = 4 * delayed;
    assert_ok(strategy_named("model", &fake.request.strategy));
    assert_ok(fake_tune());
    assert_int_equal(fake.workers_started, 2 + delayed);
    tried[delayed] = hash_string(0, fake_query("SELECT config FROM trials ORDER BY 1"));
  }
  assert_true(tried[0] == tried[1]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_time_is_shared_equally_and_kept_to),
      cmocka_unit_test(a_budget_that_is_too_short_still_gives_the_first_problem_its_default),
      cmocka_unit_test(a_limit_on_trials_counts_the_stored_ones),
      cmocka_unit_test(more_time_goes_to_the_problem_that_is_far_from_its_limit),
      cmocka_unit_test(a_neighbours_winner_takes_over_where_it_is_faster),
      cmocka_unit_test(a_winners_reach_is_followed_until_it_loses),
      cmocka_unit_test(a_surprising_gain_on_a_cpu_counts_only_if_it_repeats),
      cmocka_unit_test(the_workers_speeds_do_not_change_what_is_tried),
  };
  return cmocka_run_group_tests(tests, NULL, fake_close);
}
