#include "tuner/engine/worker/jobs.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/clock.h"
#include "tuner/engine/worker/batch.h"
#include "tuner/engine/worker/limits.h"
#include "tuner/engine/worker/simulate.h"
#include "tuner/engine/worker/verify.h"

// On arrays up to this size, the extra checks cost less than a build. So every variant gets them if
// it runs in under `quick_ms`, or is close enough to the best to be a finalist.
static const size_t cheap_bytes = 32 << 20;
static const double quick_ms = 2;
// How long a sample takes, in a trial and in the finals. The wait at its end costs about 10 us.
static const double trial_batch_ms = 1, finals_batch_ms = 8;
// A reference slower than this is run only once, since a rough time is enough.
static const double slow_reference_ms = 30;
// A fixture that takes more than this share of the device's memory is freed before a JOB_CHECK.
static const double large_share = 1.0 / 16;
// Added to the seed, so that each kind of check sees other data. The next seed is also in use, as
// the "other inputs" of verify_after_other_inputs.
enum { SEED_ONE_HIGHER = 2, SEED_HARD = 3 };

static void drop_fixtures(fixture_cache *fixtures) {
  fixture_free(fixtures->tuned);
  fixture_free(fixtures->one_higher);
  fixtures->tuned = fixtures->one_higher = NULL;
}

// Gets the fixture of the job's shape ready, and builds the job's items.
static fixture *build_at_tuned_shape(const job_context *c, batch *b, bool together) {
  fixture **tuned = &c->fixtures->tuned;
  if (!*tuned || strcmp((*tuned)->problem.shape, c->job->shape) != 0) {
    drop_fixtures(c->fixtures);
    worker_blame(c->worker, BLAME_SETUP);
    must(fixture_with_answer(c->worker, c->job->shape, c->job->seed, false, tuned));
  }
  batch_open(b, c->worker, c->job, c->job->shape, TRIAL_BUILD_ERROR);
  batch_build(b, together);
  return *tuned;
}

static variant_timer timer_for(const job_context *c, runner *r, int item) {
  return (variant_timer){r, item, c->job->cold ? &c->fixtures->cold : NULL};
}

static void run_reference(const job_context *c, batch *b) {
  (void)b;
  worker *w = c->worker;
  reference_run reference;
  drop_fixtures(c->fixtures);
  worker_blame(w, BLAME_SETUP);
  must(fixture_create(w, c->job->shape, c->job->seed, false, &c->fixtures->tuned));
  worker_blame(w, BLAME_REFERENCE);
  must(reference_open(&reference, c->fixtures->tuned));
  const double start = os_seconds();
  reference_confirm(&reference);
  const double verify_seconds = os_seconds() - start - reference.runner.run_seconds;
  timing time = {1e3 * reference.runner.run_seconds, 0};
  variant_timer timer = timer_for(c, &reference.runner, BLAME_REFERENCE);
  sampler s = variant_sampler(&timer, trial_batch_ms);
  worker_use_device(w, USE_TIMING);
  // Passing a best time of 1 ms makes the sampler drop a slow reference without running it again.
  (void)sample_variant(&s, time.ms > slow_reference_ms ? 1 : 0, &time);
  c->output->reference = (reference_costs){time.ms, reference.build_seconds, verify_seconds};
  reference_close(&reference);
}

static bool verify_item(batch_item *item, fixture *f) {
  if (item->finished) return false;
  worker_blame(f->worker, item->number);
  return batch_survives(item, runner_open(&item->runner, f, &item->variant, &item->code)) &&
         batch_survives(item, verify_fresh(&item->runner, &item->result.disagrees));
}

// Runs the same code where the largest size is one more. A variant that needs other code there, or
// does not apply there, is left to the checks of a winner.
static trial_status verify_one_higher(const job_context *c, const batch_item *item) {
  worker *w = c->worker;
  fixture **f = &c->fixtures->one_higher;
  const char *shapes[GEN_RELATIVES];
  gen_variant variant = {0};
  runner r = {0};
  bool disagrees;
  must(gen_shape_relatives(&w->template, c->job->shape, c->memory, shapes));
  const char *shape = shapes[GEN_ONE_HIGHER];
  const bool applies =
      !gen_variant_create(&w->template, shape, item->variant.config, &variant) &&
      variant.program_hash == item->variant.program_hash &&
      (*f || !fixture_with_answer(w, shape, c->job->seed + SEED_ONE_HIGHER, false, f));
  trial_status status = applies ? runner_open(&r, *f, &variant, &item->code) : TRIAL_OK;
  if (applies && !status) status = verify_fresh(&r, &disagrees);
  if (status) error_set("at %s: %s", shape, error_text());
  runner_close(&r);
  gen_variant_free(&variant);
  return status;
}

static bool verify_thoroughly(const job_context *c, batch_item *item, bool is_cheap) {
  if (!batch_survives(item, verify_after_other_inputs(&item->runner))) return false;
  const trial_status status = is_cheap ? verify_one_higher(c, item) : TRIAL_OK;
  item->result.elsewhere = status != TRIAL_OK;
  return batch_survives(item, status);
}

static void time_item(const job_context *c, batch_item *item, double *best_ms) {
  variant_timer timer = timer_for(c, &item->runner, item->number);
  sampler s = variant_sampler(&timer, trial_batch_ms);
  timing time;
  worker_use_device(c->worker, USE_TIMING);
  const sampling_outcome outcome = sample_variant(&s, *best_ms, &time);
  if (outcome == SAMPLED_NOTHING) must(FAIL(KW_SYSTEM, "the clock gives no usable time"));
  if (!batch_survives(item, runner_check_bounds(&item->runner))) return;
  // A new leader is always checked further: if it skipped its work, its time would make every
  // correct variant look hopeless.
  const bool leads = *best_ms == 0 || time.ms < *best_ms;
  const bool is_cheap = c->fixtures->tuned->bytes <= cheap_bytes;
  const bool is_worth_it = is_cheap && time.ms < fmax(quick_ms, FINALIST_REACH * *best_ms);
  if ((leads || is_worth_it) && !verify_thoroughly(c, item, is_cheap)) return;
  if (leads) *best_ms = time.ms;
  item->result.time = time;
  error_set("dropped at once, at %.1f times the best time so far", time.ms / *best_ms);
  batch_finish(item, outcome == SAMPLED ? TRIAL_OK : TRIAL_SLOW);
}

static void run_trial(const job_context *c, batch *b) {
  double best_ms = c->job->best_ms;
  fixture *f = build_at_tuned_shape(c, b, !c->job->alone);
  for (batch_item *item = b->items; item < b->items + b->count; item++) {
    if (!verify_item(item, f) || best_ms > 0) continue;
    const worker_reply reply = {REPLY_VERIFIED, .result.time.ms = 1e3 * item->runner.run_seconds};
    send_reply(c->worker->to_tuner, &reply);
  }
  for (batch_item *item = b->items; item < b->items + b->count; item++) {
    if (!item->finished) time_item(c, item, &best_ms);
  }
}

static void run_prebuild(const job_context *c, batch *b) {
  if (verify_item(b->items, build_at_tuned_shape(c, b, false))) batch_finish(b->items, TRIAL_OK);
}

static void run_finals(const job_context *c, batch *b) {
  batch_item *finalists[JOB_MOST_ITEMS];
  variant_timer timers[JOB_MOST_ITEMS];
  sampler samplers[JOB_MOST_ITEMS];
  double samples[JOB_MOST_ITEMS][MOST_ROUNDS];
  size_t count = 0;
  fixture *f = build_at_tuned_shape(c, b, false);
  for (batch_item *item = b->items; item < b->items + b->count; item++) {
    if (!verify_item(item, f)) continue;
    timers[count] = timer_for(c, &item->runner, item->number);
    samplers[count] = variant_sampler(&timers[count], finals_batch_ms);
    finalists[count++] = item;
  }
  worker_use_device(c->worker, USE_TIMING);
  const size_t rounds = sample_interleaved(samplers, count, c->job->budget_ms, samples);
  if (rounds == 0) must(FAIL(KW_SYSTEM, "the clock gives no usable time"));
  for (size_t i = 0; i < count; i++) {
    item_result *result = &finalists[i]->result;
    result->time = timing_of(samples[i], rounds);
    result->sample_count = rounds;
    memcpy(result->samples, samples[i], rounds * sizeof(double));
    batch_finish(finalists[i], TRIAL_OK);
  }
}

// A shape that the template or this variant does not serve is no failure, because no plan will use
// the variant there.
static void run_check(const job_context *c, batch *b) {
  worker *w = c->worker;
  const fixture *tuned = c->fixtures->tuned;
  fixture *f = NULL;
  batch_item *item = b->items;
  batch_open(b, w, c->job, c->job->shape, TRIAL_OK);
  if (item->finished) return;
  item->finished = b->count == 0;
  if (b->count && tuned && (double)tuned->bytes > large_share * (double)w->device.memory_bytes)
    drop_fixtures(c->fixtures);
  if (fixture_with_answer(w, c->job->shape, c->job->seed + SEED_HARD, true, &f) == KW_OK) {
    batch_build(b, false);
    if (verify_item(item, f)) batch_survives(item, verify_after_other_inputs(&item->runner));
  }
  if (!item->finished) batch_finish(item, TRIAL_OK);
  runner_close(&item->runner);
  fixture_free(f);
}

static void run_probe(const job_context *c, batch *b) {
  const char *shapes[GEN_RELATIVES];
  fixture *f = NULL;
  batch_item *item = b->items;
  must(gen_shape_relatives(&c->worker->template, c->job->shape, c->memory, shapes));
  batch_open(b, c->worker, c->job, shapes[GEN_SMALL], TRIAL_TIMEOUT);
  if (!item->finished && !fixture_create(c->worker, shapes[GEN_SMALL], c->job->seed, false, &f)) {
    batch_build(b, false);
    if (!item->finished && !runner_open(&item->runner, f, &item->variant, &item->code))
      (void)runner_run(&item->runner);
  }
  if (!item->finished) batch_finish(item, TRIAL_SLOW);
  runner_close(&item->runner);
  fixture_free(f);
}

// PoCL's binary holds the machine code of the launches made so far, so it is fetched after one.
static void run_binary(const job_context *c, batch *b) {
  batch_item *item = b->items;
  fixture *f = build_at_tuned_shape(c, b, false);
  if (!verify_item(item, f)) return;
  runner_close(&item->runner);
  size_t size;
  unsigned char *bytes =
      rebuild_from_binary(c->worker, &item->variant, &item->code, c->memory, &size);
  if (!batch_survives(item, bytes ? TRIAL_OK : TRIAL_BUILD_ERROR) || !verify_item(item, f)) return;
  c->output->binary.program_hash = item->variant.program_hash;
  c->output->binary.bytes = bytes;
  c->output->binary.size = size;
  batch_finish(item, TRIAL_OK);
}

static void run_limits(const job_context *c, batch *b) {
  (void)b;
  limits_measure(c->worker, c->output);
}

static void run_simulation(const job_context *c, batch *b) {
  (void)b;
  simulate(c->worker, c->job, c->memory, c->output);
}

void job_run(const job_context *c) {
  static void (*const handlers[JOB_KIND_COUNT])(const job_context *, batch *) = {
      [JOB_REFERENCE] = run_reference, [JOB_TRIAL] = run_trial,   [JOB_PREBUILD] = run_prebuild,
      [JOB_PROBE] = run_probe,         [JOB_FINALS] = run_finals, [JOB_CHECK] = run_check,
      [JOB_BINARY] = run_binary,       [JOB_LIMITS] = run_limits, [JOB_SIMULATE] = run_simulation};
  batch *b = must_alloc_in(c->memory, 1, sizeof *b);
  handlers[c->job->kind](c, b);
  batch_close(b);
}
