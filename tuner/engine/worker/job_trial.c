// JOB_TRIAL: each item is verified, then timed, and the promising ones are verified further.
#include <math.h>

#include "tuner/engine/worker/jobs.h"
#include "tuner/engine/worker/reference.h"
#include "tuner/engine/worker/verify.h"

// On arrays up to this size, the extra checks cost less than a build. So every variant gets them if
// it runs in under `quick_ms`, or is close enough to the best to be a finalist.
static const size_t cheap_bytes = 32 << 20;
static const double quick_ms = 2;
// Trying other scalars takes several calls of the reference for each variant.
static const double quick_reference_ms = 20;
// The scratch of the items that wait to be timed may take this share of the device's memory.
static const double waiting_share = 1.0 / 32;

// Runs the same code where the largest size is one more. A variant that needs other code there, or
// does not apply there, is left to the checks of a winner.
static trial_status verify_one_higher(const job_context *c, const batch_item *item) {
  worker *w = c->worker;
  fixture **f = &c->fixtures->one_higher;
  gen_variant variant = {0};
  runner r = {0};
  bool disagrees;
  const char *shape = job_relative_shape(c, GEN_ONE_HIGHER);
  const bool is_same_code =
      !gen_variant_create(&w->template, shape, item->variant.config, &variant) &&
      variant.program_hash == item->variant.program_hash;
  if (is_same_code && !*f)
    *f = fixture_with_answer(w, shape, c->job->seed + SEED_ONE_HIGHER, DATA_ORDINARY,
                             ONE_HIGHER_LABEL);
  const bool applies = is_same_code && *f;
  trial_status status = applies ? runner_open(&r, *f, &variant, &item->code) : TRIAL_OK;
  if (applies && !status) status = verify_fresh(&r, &disagrees);
  if (status) error_set("at %s: %s", shape, error_text());
  runner_close(&r);
  gen_variant_free(&variant);
  return status;
}

static trial_status verify_on_given_data(const job_context *c, const batch_item *item) {
  runner r;
  trial_status status = runner_open(&r, job_given_fixture(c), &item->variant, &item->code);
  if (!status) status = verify_given(&r, c->fixtures->tuned);
  runner_close(&r);
  return status;
}

static bool verify_thoroughly(const job_context *c, batch_item *item, bool is_cheap) {
  const double reference_ms = c->job->reference_ms;
  if (!batch_survives(item, verify_after_other_inputs(&item->runner))) return false;
  trial_status status = is_cheap && reference_ms < quick_reference_ms
                            ? verify_other_scalars(&item->runner)
                            : TRIAL_OK;
  runner_close(&item->runner);
  if (!status && c->worker->setup.data.timed) status = verify_on_given_data(c, item);
  if (!status && is_cheap && reference_ms <= SLOW_CALL_MS) status = verify_one_higher(c, item);
  item->result.elsewhere = status != TRIAL_OK;
  return batch_survives(item, status);
}

static void time_item(const job_context *c, batch_item *item, double *best_ms) {
  variant_timer timer = job_timer(c, &item->runner, item->number);
  sampler s = variant_sampler(&timer, TRIAL_BATCH_MS);
  timing time;
  worker_use_device(c->worker, USE_TIMING);
  const sampling_outcome outcome = sample_variant(&s, *best_ms, &time);
  if (outcome == SAMPLED_NOTHING) must(FAIL(KW_SYSTEM, "the clock gives no usable time"));
  if (!batch_survives(item, runner_check_bounds(&item->runner))) return;
  // A new leader is checked further unless it is slow: if it skipped its work, its time would make
  // every correct variant look hopeless.
  const bool leads = *best_ms == 0 || time.ms < *best_ms;
  const bool is_cheap = c->fixtures->tuned->bytes <= cheap_bytes;
  const bool is_worth_it = is_cheap && time.ms < fmax(quick_ms, FINALIST_REACH * *best_ms);
  const bool goes_further =
      (leads || is_worth_it) && time.ms <= SLOW_CALL_MS && !c->worker->setup.unverified;
  if (goes_further && !verify_thoroughly(c, item, is_cheap)) return;
  if (leads) *best_ms = time.ms;
  item->result.time = time;
  error_set("dropped at once, at %.1f times the best time so far", time.ms / *best_ms);
  batch_finish(item, outcome == SAMPLED ? TRIAL_OK : TRIAL_SLOW);
}

// Verifying several before timing any lets a CPU's workers compile their first launches at once.
// With no items, it only gets the buffers ready: the reference may still be running elsewhere.
void job_trial(const job_context *c, batch *b) {
  worker *w = c->worker;
  double best_ms = c->job->best_ms, waiting_bytes = 0;
  fixture *f = c->job->count ? job_answered_fixture(c) : job_fixture(c);
  batch_open(b, w, c->job, c->job->shape, TRIAL_BUILD_ERROR);
  batch_build(b, !c->job->alone);
  batch_item *untimed = b->items, *const end = b->items + b->count;
  for (batch_item *item = b->items; item < end; item++) {
    if (job_verify_item(item, f) && best_ms == 0) {
      const worker_reply reply = {REPLY_VERIFIED, .result.time.ms = 1e3 * item->runner.run_seconds};
      send_reply(w->to_tuner, &reply);
    }
    waiting_bytes += gen_variant_scratch_bytes(&item->variant);
    const bool has_room =
        item + 1 < end && waiting_bytes + gen_variant_scratch_bytes(&item[1].variant) <
                              waiting_share * (double)w->device.memory_bytes;
    if (has_room && 1e3 * item->runner.run_seconds <= SLOW_CALL_MS) continue;
    for (waiting_bytes = 0; untimed <= item; untimed++) {
      if (!untimed->finished) time_item(c, untimed, &best_ms);
    }
  }
}
