// JOB_REFERENCE: the reference is run, checked and timed, and the comparison is put to the test.
#include <math.h>

#include "base/os/clock.h"
#include "tuner/engine/worker/jobs.h"
#include "tuner/engine/worker/reference.h"
#include "tuner/engine/worker/sensitivity.h"

// A reference slower than this is not sampled here. A rough time is enough for a budget, and the
// finals time it again.
static const double rough_ms = 5;

// The tests that take further calls. For a slow reference they are made at a smaller shape, if the
// template and its data allow one.
static bool test_with_calls(const job_context *c, reference_run *reference) {
  if (1e3 * reference->runner.run_seconds <= SLOW_CALL_MS) {
    reference_confirm(reference);
    return rejects_other_answers(reference->runner.fixture, reference);
  }
  fixture *f = NULL;
  reference_run reduced = {0};
  const bool is_served = !fixture_create(c->worker, job_relative_shape(c, GEN_REDUCED),
                                         c->job->seed, DATA_ORDINARY, &f) &&
                         !reference_open(&reduced, f);
  if (is_served) reference_answer(&reduced);
  if (is_served) reference_confirm(&reduced);
  const bool tells = is_served ? rejects_other_answers(f, &reduced)
                               : rejects_other_answers(reference->runner.fixture, NULL);
  reference_close(&reduced);
  fixture_free(&f);
  return tells;
}

// The user's data may tell where the generated data cannot.
static bool given_data_tells(const job_context *c) {
  fixture *f = job_given_fixture(c);
  reference_run reference = {0};
  const bool has_reference = reference_is_needed(f) && !reference_open(&reference, f);
  const bool tells =
      rejects_near_misses(f) && rejects_other_answers(f, has_reference ? &reference : NULL);
  reference_close(&reference);
  return tells;
}

static void note_blindness(const job_context *c) {
  copy_truncated(c->output->blindness, sizeof c->output->blindness, error_text());
  if (c->worker->setup.data.timed && given_data_tells(c)) c->output->blindness[0] = '\0';
}

// One run is all that a slow reference gets, so nothing else may use the device meanwhile.
static void answer_undisturbed(reference_run *reference) {
  worker_use_device(reference->runner.fixture->worker, USE_TIMING);
  do {
    reference_answer(reference);
  } while (reference->runner.was_paused);
  worker_use_device(reference->runner.fixture->worker, USE_VERIFYING);
}

static void run(const job_context *c, reference_run *reference, fixture *f) {
  runner *r = &reference->runner;
  must(reference_open(reference, f));
  if (!runner_types_agree(f, &reference->variant, &reference->code, true)) must(KW_TEMPLATE);
  answer_undisturbed(reference);
  reference_share(reference, TUNED_LABEL);
  timing time = {1e3 * r->run_seconds, 0};
  const double start = os_seconds();
  const bool is_intact = !runner_check_bounds(r);
  // A verification also clears the outputs and compares them, which is about twice this much again.
  const double verify_seconds = 3 * (os_seconds() - start);
  if (!is_intact) must(KW_TEMPLATE);
  if (!test_with_calls(c, reference) || !rejects_near_misses(f)) note_blindness(c);
  time.ms = fmin(time.ms, 1e3 * r->run_seconds);
  if (time.ms < rough_ms) {
    variant_timer timer = job_timer(c, r, BLAME_REFERENCE);
    sampler s = variant_sampler(&timer, TRIAL_BATCH_MS);
    worker_use_device(c->worker, USE_TIMING);
    (void)sample_variant(&s, 0, &time);
  }
  c->output->reference = (reference_costs){time.ms, reference->build_seconds, verify_seconds};
  c->output->reference_variant = reference->variant.hash;
}

void job_reference(const job_context *c, batch *b) {
  (void)b;
  worker *w = c->worker;
  const double start = os_seconds();
  job_drop_fixtures(c);
  fixture *f = job_fixture(c);
  if (reference_is_needed(f)) {
    reference_run reference;
    worker_blame(w, BLAME_REFERENCE);
    run(c, &reference, f);
    reference_close(&reference);
    if (w->setup.data.timed) job_given_fixture(c);
    return;
  }
  // The fixture has taken one build, which is all there is to go by.
  c->output->reference.build_seconds = (os_seconds() - start) / 2;
  job_answered_fixture(c);
  if (!w->setup.unverified && !(rejects_near_misses(f) && rejects_other_answers(f, NULL)))
    note_blindness(c);
}
