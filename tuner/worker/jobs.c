#include "tuner/worker/jobs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/support/system.h"
#include "tuner/worker/batch.h"
#include "tuner/worker/limits.h"
#include "tuner/worker/simulate.h"
#include "tuner/worker/stopwatch.h"
#include "tuner/worker/verify.h"

// On small arrays the further checks cost less than a build. There, every variant gets them that
// is quick, or close enough to the best to be a finalist.
static const size_t cheap_bytes = 32 << 20;
static const double quick_ms = 2, contending = 1.3;
// How long a sample takes, in a trial and in a match. The wait at its end costs about 10 us.
static const double trial_batch_ms = 1, match_batch_ms = 8;

static uint64_t seed_of(const message *job) {
  return hash_string(0, message_text(job, "seed"));
}

static void drop_fixtures(worker *w) {
  fixture_free(w->main);
  fixture_free(w->neighbour);
  w->main = w->neighbour = NULL;
}

static void prepare_main(worker *w, const message *job) {
  const char *shape = message_text(job, "shape");
  if (w->main && !strcmp(w->main->problem.shape, shape)) return;
  drop_fixtures(w);
  worker_blame(w, BLAME_SETUP);
  must(fixture_with_answer(w, shape, seed_of(job), false, &w->main));
}

static stopwatch stopwatch_for(runner *r, int item, const message *job) {
  return (stopwatch){r, item, message_number(job, "cold") != 0};
}

static void run_reference(worker *w, const message *job, message *done) {
  reference_run reference;
  drop_fixtures(w);
  worker_blame(w, BLAME_SETUP);
  must(fixture_create(w, message_text(job, "shape"), seed_of(job), false, &w->main));
  worker_blame(w, BLAME_REFERENCE);
  must(reference_open(&reference, w->main));
  const double start = now();
  reference_confirm(&reference);
  message_add_number(done, "verify_seconds", now() - start - reference.runner.run_seconds);
  message_add_number(done, "build_seconds", reference.build_seconds);
  timing time = {1e3 * reference.runner.run_seconds, 0};
  stopwatch watch = stopwatch_for(&reference.runner, BLAME_REFERENCE, job);
  sampler s = stopwatch_sampler(&watch, trial_batch_ms);
  worker_take_turn(w, TURN_TIMING);
  // A slow reference is there for scale, and one run gives that.
  (void)sample_variant(&s, time.ms > 30 ? 1 : 0, &time);
  message_add_number(done, "ms", time.ms);
  reference_close(&reference);
}

static bool verify_item(batch_item *item, fixture *f) {
  if (item->finished) return false;
  worker_blame(f->worker, item->number);
  return batch_survives(item, runner_open(&item->runner, f, &item->variant, &item->code)) &&
         batch_survives(item, verify_fresh(&item->runner, &item->disagrees));
}

// Runs the same code where the largest size is one more. A variant that needs other code there, or
// does not apply there, is left to the checks of a winner.
static trial_status verify_at_neighbour(worker *w, const batch_item *item) {
  arena memory = {0};
  const char *shapes[GEN_RELATIVES];
  gen_variant variant = {0};
  runner r = {0};
  bool disagrees;
  must(gen_shape_relatives(&w->template, w->main->problem.shape, &memory, shapes));
  const bool applies =
      !gen_variant_create(&w->template, shapes[GEN_ONE_HIGHER], item->variant.config, &variant) &&
      variant.program_hash == item->variant.program_hash &&
      (w->neighbour ||
       !fixture_with_answer(w, shapes[GEN_ONE_HIGHER], w->main->seed + 2, false, &w->neighbour));
  trial_status status = applies ? runner_open(&r, w->neighbour, &variant, &item->code) : TRIAL_OK;
  if (applies && !status) status = verify_fresh(&r, &disagrees);
  if (status) error_set("at %s: %s", shapes[GEN_ONE_HIGHER], error_text());
  runner_close(&r);
  gen_variant_free(&variant);
  arena_free(&memory);
  return status;
}

static bool verify_thoroughly(worker *w, batch_item *item) {
  if (!batch_survives(item, verify_after_other_inputs(&item->runner))) return false;
  const trial_status status =
      w->main->bytes > cheap_bytes ? TRIAL_OK : verify_at_neighbour(w, item);
  item->elsewhere = status != TRIAL_OK;
  return batch_survives(item, status);
}

static void time_item(worker *w, batch_item *item, const message *job, double *best_ms) {
  stopwatch watch = stopwatch_for(&item->runner, item->number, job);
  sampler s = stopwatch_sampler(&watch, trial_batch_ms);
  timing time;
  worker_take_turn(w, TURN_TIMING);
  const sampling_outcome outcome = sample_variant(&s, *best_ms, &time);
  if (outcome == SAMPLED_NOTHING) must(FAIL(KW_SYSTEM, "the clock gives no usable time"));
  if (!batch_survives(item, runner_check_bounds(&item->runner))) return;
  // A variant that skips its work would set a pace that makes all honest ones look hopeless.
  const bool leads = *best_ms == 0 || time.ms < *best_ms;
  const bool affordable =
      w->main->bytes <= cheap_bytes && time.ms < fmax(quick_ms, contending * *best_ms);
  if ((leads || affordable) && !verify_thoroughly(w, item)) return;
  if (leads) *best_ms = time.ms;
  error_set("dropped at once, at %.1f times the best time so far", time.ms / *best_ms);
  batch_finish(item, outcome == SAMPLED ? TRIAL_OK : TRIAL_SLOW, time, NULL, 0);
}

static void report_pace(const batch_item *item) {
  message m = {0};
  message_add(&m, "reply", "verified");
  message_add_number(&m, "ms", 1e3 * item->runner.run_seconds);
  message_send(WORKER_SOCKET, &m);
}

static void run_trial(worker *w, const message *job, batch *b) {
  double best_ms = message_number(job, "best_ms");
  prepare_main(w, job);
  batch_open(b, w, job, w->main->problem.shape, TRIAL_BUILD_ERROR);
  batch_build(b, message_number(job, "alone") == 0);
  for (batch_item *item = b->items; item < b->items + b->count; item++) {
    if (verify_item(item, w->main) && best_ms == 0) report_pace(item);
  }
  for (batch_item *item = b->items; item < b->items + b->count; item++) {
    if (!item->finished) time_item(w, item, job, &best_ms);
  }
}

static void run_rehearsal(worker *w, const message *job, batch *b) {
  prepare_main(w, job);
  batch_open(b, w, job, w->main->problem.shape, TRIAL_BUILD_ERROR);
  batch_build(b, false);
  if (verify_item(b->items, w->main)) batch_finish(b->items, TRIAL_OK, (timing){0}, NULL, 0);
}

static void run_match(worker *w, const message *job, batch *b) {
  batch_item *players[JOB_MOST_ITEMS];
  stopwatch watches[JOB_MOST_ITEMS];
  sampler samplers[JOB_MOST_ITEMS];
  double samples[JOB_MOST_ITEMS][MOST_ROUNDS];
  size_t count = 0;
  prepare_main(w, job);
  batch_open(b, w, job, w->main->problem.shape, TRIAL_BUILD_ERROR);
  batch_build(b, false);
  for (batch_item *item = b->items; item < b->items + b->count; item++) {
    if (!verify_item(item, w->main)) continue;
    watches[count] = stopwatch_for(&item->runner, item->number, job);
    samplers[count] = stopwatch_sampler(&watches[count], match_batch_ms);
    players[count++] = item;
  }
  worker_take_turn(w, TURN_TIMING);
  const size_t rounds = sample_in_turn(samplers, count, message_number(job, "budget_ms"), samples);
  if (rounds == 0) must(FAIL(KW_SYSTEM, "the clock gives no usable time"));
  for (size_t i = 0; i < count; i++) {
    batch_finish(players[i], TRIAL_OK, timing_of(samples[i], rounds), samples[i], rounds);
  }
}

// A shape that the template or this variant does not serve is no failure: no plan will use it
// there.
static void run_check(worker *w, const message *job, batch *b) {
  const char *shape = message_text(job, "shape");
  fixture *f = NULL;
  batch_item *item = b->items;
  batch_open(b, w, job, shape, TRIAL_OK);
  if (item->finished) return;
  item->finished = b->count == 0;
  // The main fixture is made again if it is needed, and a large one would not fit beside this.
  if (b->count && w->main && w->main->bytes > w->device.memory_bytes / 16) drop_fixtures(w);
  if (fixture_with_answer(w, shape, seed_of(job) + 3, true, &f) == KW_OK) {
    batch_build(b, false);
    if (verify_item(item, f)) batch_survives(item, verify_after_other_inputs(&item->runner));
  }
  if (!item->finished) batch_finish(item, TRIAL_OK, (timing){0}, NULL, 0);
  runner_close(&item->runner);
  fixture_free(f);
}

static void run_probe(worker *w, const message *job, batch *b) {
  arena memory = {0};
  const char *shapes[GEN_RELATIVES];
  fixture *f = NULL;
  batch_item *item = b->items;
  must(gen_shape_relatives(&w->template, message_text(job, "shape"), &memory, shapes));
  const char *small = shapes[GEN_SMALL];
  batch_open(b, w, job, small, TRIAL_TIMEOUT);
  if (!item->finished && fixture_create(w, small, seed_of(job), false, &f) == KW_OK) {
    batch_build(b, false);
    if (!item->finished && !runner_open(&item->runner, f, &item->variant, &item->code)) {
      (void)runner_run(&item->runner);
    }
  }
  if (!item->finished) batch_finish(item, TRIAL_SLOW, (timing){0}, NULL, 0);
  runner_close(&item->runner);
  fixture_free(f);
  arena_free(&memory);
}

// PoCL's binary holds the machine code of the launches made so far, so it is fetched after one.
static void run_binary(worker *w, const message *job, batch *b, message *done) {
  batch_item *item = b->items;
  prepare_main(w, job);
  batch_open(b, w, job, w->main->problem.shape, TRIAL_BUILD_ERROR);
  batch_build(b, false);
  if (!verify_item(item, w->main)) return;
  runner_close(&item->runner);
  size_t size;
  unsigned char *bytes = rebuild_from_binary(w, &item->variant, &item->code, &size);
  if (batch_survives(item, bytes ? TRIAL_OK : TRIAL_BUILD_ERROR) && verify_item(item, w->main)) {
    message_add(done, "program", hash_to_name(item->variant.program_hash).hex);
    message_add_bytes(done, "binary", bytes, size);
    batch_finish(item, TRIAL_OK, (timing){0}, NULL, 0);
  }
  free(bytes);
}

void job_run(worker *w, const message *job, message *done) {
  static void (*const handlers[])(worker *, const message *, batch *) = {
      [JOB_TRIAL] = run_trial,
      [JOB_REHEARSE] = run_rehearsal,
      [JOB_PROBE] = run_probe,
      [JOB_MATCH] = run_match,
      [JOB_CHECK] = run_check};
  const job_op op = (job_op)message_number(job, "op");
  batch *b = must_alloc(1, sizeof *b);
  if (op == JOB_REFERENCE) run_reference(w, job, done);
  if (op == JOB_BINARY) run_binary(w, job, b, done);
  if (op == JOB_LIMITS) limits_measure(w, done);
  if (op == JOB_SIMULATE) simulate(w, job, done);
  if (op < COUNT_OF(handlers) && handlers[op]) handlers[op](w, job, b);
  batch_close(b);
  free(b);
}
