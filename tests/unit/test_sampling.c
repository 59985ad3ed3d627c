// The statistics of timing, on a made-up clock.
#include <math.h>

#include "tests/support/testing.h"
#include "tuner/engine/measure/sampling.h"

typedef struct {
  double ms;           // of a call, once warm
  double wait_ms;      // added to each batch
  double tick_ms;      // the clock's resolution
  double noise;        // as a share, either way
  double drift;        // per run of any variant
  size_t cold_runs;    // that take twice as long, and less each time
  size_t spike_every;  // runs
  size_t zero_every;
  size_t runs;
} fake;

static double elapsed_runs;

static double run(void *context, size_t calls) {
  fake *f = context;
  double ms = f->ms * (1 + f->drift * elapsed_runs++) *
              (1 + f->noise * ((double)random_below(2001) / 1000 - 1));
  if (f->runs < f->cold_runs) ms *= 2 - (double)f->runs / (double)f->cold_runs;
  ms = ms * (double)calls + f->wait_ms;
  if (f->spike_every && f->runs % f->spike_every == 0) ms += 3;
  f->runs++;
  if (f->zero_every && f->runs % f->zero_every == 0) return 0;
  return f->tick_ms > 0 ? floor(ms / f->tick_ms) * f->tick_ms : ms;
}

static sampler sampler_of(fake *f) {
  elapsed_runs = 0;
  return (sampler){.run = run, .context = f, .batch_ms = 1};
}

static timing expect_time(fake f, double best_ms, double share) {
  sampler s = sampler_of(&f);
  timing t;
  assert_int_equal(sample_variant(&s, best_ms, &t), SAMPLED);
  if (!(fabs(t.ms / f.ms - 1) <= share)) STOP("measured %g ms, not %g", t.ms, f.ms);
  return t;
}

TEST(short_kernels_are_batched) {
  expect_time((fake){.ms = 0.002, .wait_ms = 0.015}, 0, 0.025);
  expect_time((fake){.ms = 0.002, .wait_ms = 0.015}, 0.002, 0.025);
  expect_time((fake){.ms = 0.0003, .tick_ms = 0.01}, 0, 0.025);
}

TEST(warming_up_goes_on_until_times_are_steady) {
  expect_time((fake){.ms = 1, .cold_runs = 12}, 0, 0.001);
}

TEST(spikes_do_not_move_the_time_or_drop_a_good_variant) {
  expect_time((fake){.ms = 1, .spike_every = 4}, 1, 0.001);
  expect_time((fake){.ms = 0.01, .spike_every = 5}, 0.01, 0.001);
}

TEST(zeros_are_never_believed) {
  expect_time((fake){.ms = 1, .zero_every = 2}, 0, 0.001);
  fake dead = {.ms = 1, .zero_every = 1};
  sampler s = sampler_of(&dead);
  timing t;
  assert_int_equal(sample_variant(&s, 0, &t), SAMPLED_NOTHING);
  assert_true(trusted_ms(0, 2) == 2 && trusted_ms(5, 2) == 2 && trusted_ms(0.001, 9) == 9 &&
              trusted_ms(1.9, 2) == 1.9);
}

TEST(a_hopeless_variant_gets_one_run_and_a_loser_few) {
  fake slow = {.ms = 40}, loser = {.ms = 2, .noise = 0.05}, rival = {.ms = 1, .noise = 0.05};
  sampler s = sampler_of(&slow);
  timing t;
  assert_int_equal(sample_variant(&s, 1, &t), SAMPLED_HOPELESS);
  assert_true(slow.runs == 1 && t.ms == 40);
  s = sampler_of(&loser);
  assert_int_equal(sample_variant(&s, 1, &t), SAMPLED);
  s = sampler_of(&rival);
  assert_int_equal(sample_variant(&s, 1, &t), SAMPLED);
  assert_true(loser.runs < rival.runs);
}

TEST(the_spread_tells_a_noisy_machine_from_a_quiet_one) {
  assert_true(expect_time((fake){.ms = 1, .noise = 0.002}, 0, 0.002).spread < 0.005);
  assert_true(expect_time((fake){.ms = 1, .noise = 0.4}, 0, 0.4).spread > 0.1);
}

static comparison match(fake a, fake b) {
  sampler samplers[] = {sampler_of(&a), sampler_of(&b)};
  double samples[2][MOST_ROUNDS];
  const size_t rounds = sample_interleaved(samplers, 2, 200, samples);
  assert_true(rounds >= 5);
  return compare_rounds(samples[0], samples[1], rounds);
}

TEST(taking_turns_cancels_drift) {
  const fake standard = {.ms = 1, .drift = 0.01}, better = {.ms = 0.97, .drift = 0.01};
  assert_true(clearly_faster(match(better, standard)));
  assert_false(clearly_faster(match(standard, better)));
  assert_false(clearly_faster(match(standard, standard)));
}

TEST(a_finalist_skips_its_warm_up_only_if_it_was_far_behind_before_too) {
  fake best = {.ms = 1}, slow = {.ms = 20}, spiked = {.ms = 1, .spike_every = 1000};
  sampler samplers[] = {sampler_of(&best), sampler_of(&slow), sampler_of(&spiked)};
  samplers[1].earlier_ms = 20;
  samplers[2].earlier_ms = 1;
  double samples[3][MOST_ROUNDS];
  const size_t rounds = sample_interleaved(samplers, 3, 50, samples);
  assert_int_equal(slow.runs, 4);
  assert_true(timing_of(samples[1], rounds).ms == 20 && spiked.runs > rounds);
}

TEST(a_gain_within_the_noise_seldom_counts) {
  size_t false_alarms = 0, found = 0;
  for (int i = 0; i < 100; i++) {
    false_alarms +=
        clearly_faster(match((fake){.ms = 1, .noise = 0.2}, (fake){.ms = 1, .noise = 0.2}));
    found += clearly_faster(match((fake){.ms = 0.8, .noise = 0.2}, (fake){.ms = 1, .noise = 0.2}));
  }
  assert_true(false_alarms <= 7 && found >= 95);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(short_kernels_are_batched),
      cmocka_unit_test(warming_up_goes_on_until_times_are_steady),
      cmocka_unit_test(spikes_do_not_move_the_time_or_drop_a_good_variant),
      cmocka_unit_test(zeros_are_never_believed),
      cmocka_unit_test(a_hopeless_variant_gets_one_run_and_a_loser_few),
      cmocka_unit_test(the_spread_tells_a_noisy_machine_from_a_quiet_one),
      cmocka_unit_test(taking_turns_cancels_drift),
      cmocka_unit_test(a_finalist_skips_its_warm_up_only_if_it_was_far_behind_before_too),
      cmocka_unit_test(a_gain_within_the_noise_seldom_counts),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
