// JOB_FINALS: the items, each built alone, and the reference are timed in interleaved rounds.
#include <string.h>

#include "tuner/engine/worker/jobs.h"
#include "tuner/engine/worker/reference.h"

enum { MOST_TIMED = JOB_MOST_ITEMS + 1 };
// The scratch of all that are timed together may take this share of the memory that the arrays
// leave.
static const double scratch_share = 0.5;

typedef struct {
  batch_item *finalists[JOB_MOST_ITEMS];
  size_t finalist_count;
  variant_timer timers[MOST_TIMED];  // the finalists', and perhaps the reference's after them
  sampler samplers[MOST_TIMED];
  size_t count;
  double room;  // bytes that are left for scratch
} field;

static bool takes_room(field *f, const gen_variant *v) {
  const double bytes = gen_variant_scratch_bytes(v);
  if (f->count && bytes > 0 && bytes > f->room) return false;
  f->room -= bytes;
  return true;
}

static void enter(const job_context *c, field *f, runner *r, int item) {
  f->timers[f->count] = job_timer(c, r, item);
  f->samplers[f->count] = variant_sampler(&f->timers[f->count], c->job->batch_ms);
  f->count++;
}

// Returns the place of the one whose times are the reference's, or MOST_TIMED.
static size_t enter_reference(const job_context *c, field *f, reference_run *reference) {
  fixture *tuned = c->fixtures->tuned;
  if (c->job->reference_ms == 0 || c->job->reference_ms > SLOW_CALL_MS || !f->count)
    return MOST_TIMED;
  must(reference_open(reference, tuned));
  for (size_t i = 0; i < f->finalist_count; i++) {
    if (f->finalists[i]->variant.hash == reference->variant.hash) return i;
  }
  if (!takes_room(f, &reference->variant)) return MOST_TIMED;
  runner_reset(&reference->runner);
  reference_call(reference);
  enter(c, f, &reference->runner, BLAME_REFERENCE);
  return f->count - 1;
}

void job_finals(const job_context *c, batch *b) {
  worker *w = c->worker;
  fixture *tuned = job_answered_fixture(c);
  field f = {.room = scratch_share * ((double)w->device.memory_bytes - 3 * (double)tuned->bytes)};
  double samples[MOST_TIMED][MOST_ROUNDS];
  reference_run reference = {0};
  batch_open(b, w, c->job, c->job->shape, TRIAL_BUILD_ERROR);
  batch_build(b, false);
  for (batch_item *item = b->items; item < b->items + b->count; item++) {
    if (!item->finished && !takes_room(&f, &item->variant)) {
      item->result.is_transient = true;
      error_set("its scratch does not fit the device beside that of the faster finalists");
      batch_finish(item, TRIAL_LAUNCH_ERROR);
    }
    if (!job_verify_item(item, tuned)) continue;
    enter(c, &f, &item->runner, item->number);
    f.finalists[f.finalist_count++] = item;
  }
  const size_t of_reference = enter_reference(c, &f, &reference);
  worker_use_device(w, USE_TIMING);
  const size_t rounds = sample_interleaved(f.samplers, f.count, c->job->budget_ms, samples);
  if (rounds == 0) must(FAIL(KW_SYSTEM, "the clock gives no usable time"));
  if (of_reference < f.count) c->output->reference.ms = timing_of(samples[of_reference], rounds).ms;
  reference_close(&reference);
  for (size_t i = 0; i < f.finalist_count; i++) {
    item_result *result = &f.finalists[i]->result;
    result->time = timing_of(samples[i], rounds);
    result->sample_count = rounds;
    memcpy(result->samples, samples[i], rounds * sizeof(double));
    batch_finish(f.finalists[i], TRIAL_OK);
  }
}
