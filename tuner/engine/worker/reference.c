#include "tuner/engine/worker/reference.h"

#include <string.h>

#include "base/memory.h"
#include "base/os/clock.h"
#include "generator/template_space.h"
#include "tuner/engine/search/search.h"
#include "tuner/engine/worker/answer.h"

enum { MOST_STAND_INS = 32 };
// A reference that is quicker than this costs less to run again than to pass on.
static const double worth_sharing_seconds = 0.1;

bool reference_is_needed(const fixture *f) {
  return !f->has_given_answer && !f->worker->setup.unverified;
}

static void quit_at(const fixture *f) {
  must(FAIL(KW_TEMPLATE, "%s%s%s%s", *f->problem.shape ? "at " : "", f->problem.shape,
            *f->problem.shape ? ": " : "", error_text()));
}

// A NULL `config` is the template's own reference.
static kw_status build(reference_run *reference, fixture *f, const char *config, bool *is_ready) {
  worker *w = f->worker;
  gen_variant *v = &reference->variant;
  reference_close(reference);
  TRY(config ? gen_variant_create(&w->template, f->problem.dense_shape, config, v)
             : gen_variant_reference(&w->template, f->problem.shape, v));
  const double start = os_seconds();
  *is_ready = !build_alone(w, v, &reference->code);
  reference->build_seconds = os_seconds() - start;
  *is_ready = *is_ready && !runner_open_placed(&reference->runner, f, NULL, v, &reference->code);
  return KW_OK;
}

// The variants that differ from the default in one parameter come first, then random ones.
static kw_status hint_neighbours(space *s, search *among) {
  point standard;
  TRY(template_space_default(s, &standard));
  search_tell(among, &standard, 0);
  for (size_t i = 0; i < s->param_count && i < MOST_STAND_INS / 2; i++) {
    point next = standard;
    bool is_valid;
    next.at[i] = (uint16_t)((next.at[i] + 1U) % s->params[i].count);
    TRY(space_contains(s, &next, &is_valid));
    if (is_valid) search_hint(among, &next, true);
  }
  return KW_OK;
}

// Looks for a variant that builds, to serve in place of a default that does not. Every worker finds
// the same one.
static bool find_stand_in(reference_run *reference, fixture *f) {
  worker *w = f->worker;
  const strategy *random;
  space s;
  search among;
  text reason = {0};
  text_add(&reason, error_text());
  must(strategy_named("random", &random));
  must(template_space_create(&w->template, f->problem.dense_shape, &s));
  must(search_start(&among, &s, random, 0));
  must(hint_neighbours(&s, &among));
  bool is_ready = false, found = true;
  for (int i = 0; i < MOST_STAND_INS && found && !is_ready; i++) {
    point at;
    must(search_next(&among, false, &at, &found));
    text_free(&w->stand_in);
    if (found) space_config(&s, &at, &w->stand_in);
    if (found) (void)build(reference, f, text_string(&w->stand_in), &is_ready);
  }
  error_set("%s", text_string(&reason));
  if (is_ready) {
    worker_warn(w, "the default variant of %s does not build, so %s serves as the reference",
                w->template.name, w->stand_in.data);
  }
  text_free(&reason);
  search_free(&among);
  space_free(&s);
  return is_ready;
}

kw_status reference_open(reference_run *reference, fixture *f) {
  worker *w = f->worker;
  const int blamed = w->activity->item;
  bool is_ready = false;
  *reference = (reference_run){0};
  worker_blame(w, BLAME_REFERENCE);
  const kw_status status = build(reference, f, w->stand_in.data, &is_ready);
  if (!status && !is_ready && w->template.has_any_reference) is_ready = find_stand_in(reference, f);
  if (!status && !(is_ready && runner_types_agree(f, &reference->variant, &reference->code, false)))
    quit_at(f);
  worker_blame(w, blamed);
  return status;
}

void reference_close(reference_run *reference) {
  runner_close(&reference->runner);
  if (reference->code.program) clReleaseProgram(reference->code.program);
  gen_variant_free(&reference->variant);
  *reference = (reference_run){0};
}

void reference_call(reference_run *reference) {
  runner *r = &reference->runner;
  worker *w = r->fixture->worker;
  const int blamed = w->activity->item;
  const bool is_first = !r->has_run;
  worker_blame(w, BLAME_REFERENCE);
  const double start = os_seconds();
  if (runner_run(r)) quit_at(r->fixture);
  if (is_first && !r->was_paused) reference->build_seconds += os_seconds() - start - r->run_seconds;
  worker_blame(w, blamed);
}

// The cause may be a typedef of another size than the template's type.
static void quit_out_of_bounds(const reference_run *reference) {
  fixture *f = reference->runner.fixture;
  text reason = {0};
  text_add(&reason, error_text());
  if (runner_types_agree(f, &reference->variant, &reference->code, true))
    error_set("%s", text_string(&reason));
  text_free(&reason);
  quit_at(f);
}

void reference_answer(reference_run *reference) {
  runner *r = &reference->runner;
  worker *w = r->fixture->worker;
  const int blamed = w->activity->item;
  worker_blame(w, BLAME_REFERENCE);
  runner_reset(r);
  reference_call(reference);
  if (runner_check_bounds(r)) quit_out_of_bounds(reference);
  answer_keep(r->fixture);
  worker_blame(w, blamed);
}

void reference_confirm(reference_run *reference) {
  runner *r = &reference->runner;
  runner_reset(r);
  fixture_clear_outputs(r->fixture, 0x3c3c3c3c);
  reference_call(reference);
  if (!runner_check_bounds(r) && answer_agrees(r->fixture)) return;
  must(
      FAIL(KW_TEMPLATE,
           "two runs of it differ: %s. An array that is read, or written only in part, is an inout",
           error_text()));
}

void reference_share(const reference_run *reference, const char *label) {
  if (label && reference->runner.run_seconds > worth_sharing_seconds)
    answer_publish(reference->runner.fixture, label);
}

kw_status reference_provide(fixture *f, const char *label) {
  if (f->has_answer) return KW_OK;
  worker_use_device(f->worker, USE_VERIFYING);
  if (!reference_is_needed(f)) answer_keep(f);
  if (f->has_answer || (label && answer_fetch(f, label))) return KW_OK;
  reference_run reference;
  const kw_status status = reference_open(&reference, f);
  if (!status) reference_answer(&reference);
  if (!status) reference_share(&reference, label);
  reference_close(&reference);
  return status;
}

fixture *fixture_with_answer(worker *w, const char *shape, uint64_t seed, fixture_data data,
                             const char *label) {
  fixture *f = NULL;
  if (!fixture_create(w, shape, seed, data, &f) && reference_provide(f, label)) fixture_free(&f);
  return f;
}
