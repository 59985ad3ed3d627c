#include "tuner/engine/measure/sampling.h"

#include <math.h>

enum {
  MOST_CALLS = 100000,
  MOST_WARM_UPS = 20,
  LEAST_SAMPLES = 3,
  MOST_SAMPLES = 15,
  LEAST_ROUNDS = 5,
  ROUNDS_FAR_BEHIND = 3
};

static const double hopeless = 3;       // times the best
static const double far_behind = 1.5;   // times the best: no warm-up is needed
static const double behind = 1.15;      // times the best: a few samples will do
static const double steady = 0.98;      // warm-up goes on while times fall by this factor
static const double precise = 0.01;     // a spread that more samples would not change
static const double waiting_ms = 0.05;  // allowance for the wait at the end of a sample
static const double cheap_ms = 5;       // a sample this short is repeated before a drop
static const double warm_up_ms = 50, sampling_ms = 100;

static double most_calls(const sampler *s) {
  return s->most_calls ? (double)s->most_calls : MOST_CALLS;
}

// The time of one call. Zero, negative and non-finite readings are tried again, then give NaN.
static double sample(sampler *s) {
  for (int tries = 0; tries < 8; tries++) {
    const double ms = s->run(s->context, s->calls);
    if (ms > 0 && isfinite(ms)) {
      s->spent_ms += ms;
      return ms / (double)s->calls;
    }
    if (s->batch_ms > 0 && (double)s->calls * 4 <= most_calls(s)) s->calls *= 4;
  }
  return NAN;
}

// Enlarges the batch until it is long enough to time, given the time of a call so far.
static double fill_batch(sampler *s, double ms) {
  while (ms * (double)s->calls < 0.7 * s->batch_ms && (double)s->calls < most_calls(s)) {
    s->calls = (size_t)fmin(ceil(s->batch_ms / ms), fmin(32.0 * (double)s->calls, most_calls(s)));
    ms = sample(s);
  }
  return ms;
}

// Runs until the times have stopped falling, twice in a row, and returns the last.
static double warm_up(sampler *s, double ms) {
  const double until = s->spent_ms + warm_up_ms;
  double fastest = ms;
  for (int i = 0, level = 0; i < MOST_WARM_UPS && level < 2 && s->spent_ms < until; i++) {
    ms = fill_batch(s, sample(s));
    level = ms < steady * fastest ? 0 : level + 1;
    fastest = fmin(fastest, ms);
  }
  return ms;
}

static bool is_hopeless(double ms, double best_ms, const sampler *s) {
  return best_ms > 0 && ms > hopeless * best_ms + waiting_ms / (double)s->calls;
}

static bool is_contradicted(const sampler *s, double ms) {
  return s->earlier_ms > 0 && ms > 2 * s->earlier_ms;
}

// Whether a variant is hopeless. A sample is taken again if it is short, and so could be all noise,
// or if the variant has been seen to be faster.
static bool drop(sampler *s, double *ms, double best_ms) {
  if (!is_hopeless(*ms, best_ms, s)) return false;
  const bool is_short =
      *ms * (double)s->calls < fmax(cheap_ms, 2 * hopeless * best_ms) && *ms <= SLOW_CALL_MS;
  if (is_short || is_contradicted(s, *ms)) *ms = fmin(*ms, sample(s));
  return is_hopeless(*ms, best_ms, s);
}

// A variant that is far behind three times in a row needs no warm-up to show that it has lost.
static bool stays_far_behind(sampler *s, double best_ms, timing *t) {
  double samples[LEAST_SAMPLES] = {t->ms};
  for (size_t i = 0; i < LEAST_SAMPLES; i++) {
    if (i > 0) samples[i] = sample(s);
    if (best_ms == 0 || !(samples[i] > far_behind * best_ms)) return false;
  }
  *t = timing_of(samples, LEAST_SAMPLES);
  return true;
}

sampling_outcome sample_variant(sampler *s, double best_ms, timing *out) {
  s->calls = 1;
  *out = (timing){sample(s), 0};
  if (drop(s, &out->ms, best_ms)) return SAMPLED_HOPELESS;
  if (out->ms > SLOW_CALL_MS && !is_contradicted(s, out->ms)) return SAMPLED;
  out->ms = fill_batch(s, out->ms);
  if (drop(s, &out->ms, best_ms)) return SAMPLED_HOPELESS;
  if (stays_far_behind(s, best_ms, out)) return SAMPLED;
  double samples[MOST_SAMPLES] = {warm_up(s, out->ms)}, fastest = samples[0];
  const double until = s->spent_ms + sampling_ms;
  for (size_t count = 1; !isnan(samples[count - 1]); count++) {
    *out = timing_of(samples, count);
    const bool lost = best_ms > 0 && fastest > behind * best_ms;
    const bool settled = count > LEAST_SAMPLES + 1 && out->spread < precise;
    if (count == MOST_SAMPLES) return SAMPLED;
    if (count >= LEAST_SAMPLES && (lost || settled || s->spent_ms > until)) return SAMPLED;
    samples[count] = sample(s);
    fastest = fmin(fastest, samples[count]);
  }
  *out = (timing){0};
  return SAMPLED_NOTHING;
}

static bool is_far_behind(double ms, double fastest_ms, double batch_ms) {
  return ms > hopeless * fastest_ms && ms > batch_ms;
}

// How many rounds a variant takes part in, after `ms` in its warm-up. With 0, that time is used.
static size_t rounds_for(double ms, double fastest_ms, double batch_ms) {
  const bool is_behind = is_far_behind(ms, fastest_ms, batch_ms);
  if (ms > SLOW_CALL_MS || (is_behind && ms > LONG_CALL_MS)) return 0;
  return is_behind ? ROUNDS_FAR_BEHIND : MOST_ROUNDS;
}

size_t sample_interleaved(sampler *samplers, size_t count, double budget_ms,
                          double (*samples)[MOST_ROUNDS]) {
  double fastest = INFINITY;
  for (size_t i = 0; i < count; i++) {
    sampler *s = &samplers[i];
    s->calls = 1;
    const double first = sample(s);
    const bool stays_behind = is_far_behind(fmin(first, s->earlier_ms), fastest, s->batch_ms);
    s->warm_ms = first > LONG_CALL_MS || stays_behind ? first : warm_up(s, fill_batch(s, first));
    if (isnan(s->warm_ms)) return 0;
    fastest = fmin(fastest, s->warm_ms);
  }
  size_t rounds = 0;
  for (double spent = 0; rounds < MOST_ROUNDS && (rounds < LEAST_ROUNDS || spent < budget_ms);
       rounds++) {
    spent = 0;
    // The order changes each round, so that no variant always follows the same one.
    for (size_t place = 0; place < count; place++) {
      const size_t i = (rounds / 2 + (rounds % 2 ? count - 1 - place : place)) % count;
      sampler *s = &samplers[i];
      const size_t own = rounds_for(s->warm_ms, fastest, s->batch_ms);
      samples[i][rounds] = rounds < own ? sample(s) : own ? samples[i][rounds % own] : s->warm_ms;
      if (isnan(samples[i][rounds])) return 0;
      if (own == MOST_ROUNDS) spent += s->spent_ms;
    }
  }
  return rounds;
}
