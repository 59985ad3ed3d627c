#include "tuner/engine/worker/verify.h"

#include "base/os/clock.h"

static trial_status run_and_compare(runner *r, bool *disagrees) {
  trial_status status = runner_run(r);
  const trial_status bounds = runner_check_bounds(r);
  if (status || bounds) return status ? status : bounds;
  *disagrees = !fixture_agrees(r->fixture);
  return *disagrees ? TRIAL_WRONG : TRIAL_OK;
}

trial_status verify_fresh(runner *r, bool *disagrees) {
  runner_reset(r);
  return run_and_compare(r, disagrees);
}

trial_status verify_after_other_inputs(runner *r) {
  fixture *f = r->fixture;
  runner_reset(r);
  fixture_generate(f, GEN_INPUT, 1);
  fixture_generate(f, GEN_INOUT, 1);
  trial_status status = runner_run(r);
  fixture_generate(f, GEN_INPUT, 0);
  fixture_generate(f, GEN_INOUT, 0);
  bool disagrees = false;
  if (!status) status = run_and_compare(r, &disagrees);
  if (disagrees) {
    error_set(
        "it relies on output or scratch left by an earlier call: after one on other inputs, %s",
        error_text());
  }
  return status;
}

kw_status reference_open(reference_run *reference, fixture *f) {
  worker *w = f->worker;
  const int blamed = w->activity->item;
  *reference = (reference_run){0};
  TRY(gen_variant_reference(&w->template, f->problem.shape, &reference->variant));
  worker_blame(w, BLAME_REFERENCE);
  const double start = os_seconds();
  built_code code;
  runner *r = &reference->runner;
  trial_status status = build_alone(w, &reference->variant, &code);
  reference->build_seconds = os_seconds() - start;
  if (!status) status = runner_open(r, f, &reference->variant, &code);
  const double launched = os_seconds();
  if (!status) status = runner_run(r);
  reference->build_seconds += os_seconds() - launched - r->run_seconds;
  if (!status) status = runner_check_bounds(r);
  if (status) must(FAIL(KW_TEMPLATE, "at %s: %s", f->problem.shape, error_text()));
  clReleaseProgram(code.program);
  fixture_keep_answer(f);
  worker_blame(w, blamed);
  return KW_OK;
}

void reference_close(reference_run *reference) {
  runner_close(&reference->runner);
  gen_variant_free(&reference->variant);
}

void reference_confirm(reference_run *reference) {
  runner *r = &reference->runner;
  bool disagrees;
  if (r->fixture->has_given_answer) return;
  runner_reset(r);
  fixture_clear_outputs(r->fixture, 0x3c3c3c3c);
  if (run_and_compare(r, &disagrees)) {
    must(FAIL(
        KW_TEMPLATE,
        "two runs of it differ: %s. An array that is read, or written only in part, is an inout",
        error_text()));
  }
}

kw_status fixture_with_answer(worker *w, const char *shape, uint64_t seed, bool edge,
                              fixture **out) {
  const int blamed = w->activity->item;
  reference_run reference = {0};
  *out = NULL;
  worker_blame(w, BLAME_SETUP);
  kw_status status = fixture_create(w, shape, seed, edge, out);
  if (!status) status = reference_open(&reference, *out);
  reference_close(&reference);
  worker_blame(w, blamed);
  if (status) {
    fixture_free(*out);
    *out = NULL;
  }
  return status;
}
