// The short handlers, and the choice among all.
#include "tuner/engine/worker/jobs.h"

#include "base/memory.h"
#include "tuner/engine/worker/limits.h"
#include "tuner/engine/worker/reference.h"
#include "tuner/engine/worker/simulate.h"
#include "tuner/engine/worker/verify.h"
#include "tuner/engine/worker/verify_blocks.h"

// A fixture that takes more than this share of the device's memory is freed before a JOB_CHECK.
static const double large_share = 1.0 / 16;

static batch_item *build_one(const job_context *c, batch *b) {
  batch_open(b, c->worker, c->job, c->job->shape, TRIAL_BUILD_ERROR);
  batch_build(b, false);
  return b->items;
}

static void run_prebuild(const job_context *c, batch *b) {
  fixture *f = job_answered_fixture(c);
  if (job_verify_item(build_one(c, b), f)) batch_finish(b->items, TRIAL_OK);
}

// A shape that the template or this variant does not serve is no failure, because no plan will use
// the variant there.
static void run_check(const job_context *c, batch *b) {
  worker *w = c->worker;
  const fixture *tuned = c->fixtures->tuned;
  batch_item *item = b->items;
  batch_open(b, w, c->job, c->job->shape, TRIAL_OK);
  if (item->finished) return;
  item->finished = b->count == 0;
  if (b->count && tuned && (double)tuned->bytes > large_share * (double)w->device.memory_bytes)
    job_drop_fixtures(c);
  fixture *f = fixture_with_answer(w, c->job->shape, c->job->seed + SEED_HARD, DATA_HARD, NULL);
  if (f) batch_build(b, false);
  if (f && job_verify_item(item, f) &&
      batch_survives(item, verify_after_other_inputs(&item->runner)))
    batch_survives(item, verify_other_scalars(&item->runner));
  runner_close(&item->runner);
  for (gen_gaps gaps = 0; f && gaps < GEN_GAP_KINDS && !item->finished; gaps++) {
    if (c->job->gaps >> gaps & 1)
      batch_survives(item, verify_blocks(f, item->variant.config, gaps));
  }
  if (!item->finished) batch_finish(item, TRIAL_OK);
  fixture_free(&f);
}

static void run_given(const job_context *c, batch *b) {
  fixture *f = job_given_fixture(c), *later = NULL;
  if (c->job->call) {
    must(fixture_create(c->worker, c->job->shape, c->job->seed,
                        (fixture_data)(DATA_GIVEN + c->job->call), &later));
    must(reference_provide(f = later, NULL));
  }
  batch_item *item = build_one(c, b);
  if (!item->finished &&
      batch_survives(item, runner_open(&item->runner, f, &item->variant, &item->code)))
    batch_finish(item, verify_given(&item->runner, c->fixtures->tuned));
  runner_close(&item->runner);
  fixture_free(&later);
}

static void run_probe(const job_context *c, batch *b) {
  const char *shape = job_relative_shape(c, GEN_SMALL);
  fixture *f = NULL;
  batch_item *item = b->items;
  batch_open(b, c->worker, c->job, shape, TRIAL_TIMEOUT);
  if (!item->finished && !fixture_create(c->worker, shape, c->job->seed, DATA_ORDINARY, &f)) {
    batch_build(b, false);
    if (!item->finished && !runner_open(&item->runner, f, &item->variant, &item->code))
      (void)runner_run(&item->runner);
  }
  if (!item->finished) batch_finish(item, TRIAL_SLOW);
  fixture_free(&f);
}

// PoCL's binary holds the machine code of the launches made so far, so it is fetched after one.
static void run_binary(const job_context *c, batch *b) {
  fixture *f = job_answered_fixture(c);
  batch_item *item = b->items;
  batch_open(b, c->worker, c->job, c->job->shape, TRIAL_BUILD_ERROR);
  if (c->job->is_unaligned && !item->finished) {
    gen_variant_free(&item->variant);
    if (gen_variant_unaligned(&c->worker->template, c->job->shape, c->job->configs[0],
                              &item->variant))
      batch_finish(item, TRIAL_BUILD_ERROR);
  }
  batch_build(b, false);
  if (!job_verify_item(item, f)) return;
  runner_close(&item->runner);
  size_t size;
  unsigned char *bytes =
      rebuild_from_binary(c->worker, &item->variant, &item->code, c->memory, &size);
  if (!batch_survives(item, bytes ? TRIAL_OK : TRIAL_BUILD_ERROR) || !job_verify_item(item, f))
    return;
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
      [JOB_REFERENCE] = job_reference, [JOB_TRIAL] = job_trial,   [JOB_PREBUILD] = run_prebuild,
      [JOB_PROBE] = run_probe,         [JOB_FINALS] = job_finals, [JOB_CHECK] = run_check,
      [JOB_GIVEN] = run_given,         [JOB_BINARY] = run_binary, [JOB_LIMITS] = run_limits,
      [JOB_SIMULATE] = run_simulation};
  batch *b = must_alloc_in(c->memory, 1, sizeof *b);
  handlers[c->job->kind](c, b);
  batch_close(b);
}
