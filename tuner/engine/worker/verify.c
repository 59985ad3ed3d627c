#include "tuner/engine/worker/verify.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/clock.h"
#include "generator/elements.h"
#include "tuner/engine/worker/accuracy.h"
#include "tuner/engine/worker/answer.h"
#include "tuner/engine/worker/reference.h"
#include "tuner/engine/worker/widen.h"

// A range of up to this many values is gone through whole. With several scalars, as many random
// combinations follow.
enum { SCALAR_ROUNDS = 8, LEAST_SCALAR_ROUNDS = 2, FIRST_SCALAR_SEED = 16 };
static const double scalar_seconds = 1;

static trial_status run_and_compare(runner *r, bool *disagrees) {
  trial_status status = runner_run(r);
  const trial_status bounds = runner_check_bounds(r);
  if (status || bounds) return status ? status : bounds;
  *disagrees = !answer_agrees(r->fixture) && !accuracy_forgives(r);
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

// Of a struct or a vector, one integer is enough.
static bool is_integer_scalar(const gen_arg *arg) {
  bool has_integer = false;
  for (size_t i = 0; arg->role == GEN_SCALAR && i < element_part_count(arg->type); i++)
    has_integer |= element_part_at(arg->type, i).type->kind != ELEMENT_FLOAT;
  return has_integer && !arg->is_supplied;
}

// The ends of a range come first. Each scalar is a step ahead of the one before it.
static void set_scalar(fixture *f, size_t i, size_t round, size_t step) {
  const gen_arg *arg = &f->problem.args[i];
  fixture_slot *slot = &f->slots[i];
  const gen_fill *fill = &arg->checks->fill;
  const uint64_t span = fill->given[1], position = (round + step) % SCALAR_ROUNDS;
  const bool is_listed = position < 3 || span - 1 < SCALAR_ROUNDS;
  if (element_is_number(arg->type) && fill->is_range && round < SCALAR_ROUNDS && is_listed) {
    const uint64_t offset = position == 1 ? span - 1 : position ? position - 1 : 0;
    const uint64_t value = fill->given[0] + (span ? offset % span : offset);
    memcpy(&slot->scalar, &value, arg->bytes);
    return;
  }
  tools_fill(&f->tools, i, false, f->seed + FIRST_SCALAR_SEED + round, slot->buffer.body);
  worker_read(f->worker, slot->buffer.body, 0, arg->bytes, &slot->scalar);
}

static void describe_scalars(const fixture *f, text *out) {
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    const gen_arg *arg = &f->problem.args[i];
    if (!is_integer_scalar(arg)) continue;
    text_printf(out, "%s%s=", out->length ? ", " : "", arg->name);
    element_show(arg->type, &f->slots[i].scalar, FLT_DECIMAL_DIG, out);
  }
}

// Whether the scalars have values that are not in `seen`, to which they are added.
static bool are_new(const fixture *f, hash_index *seen) {
  uint64_t hash = 0;
  for (size_t i = 0; i < f->problem.arg_count; i++)
    hash = hash_bytes(hash, &f->slots[i].scalar, sizeof f->slots[i].scalar);
  const bool is_new = !index_get(seen, hash, NULL);
  index_put(seen, hash, 0);
  return is_new;
}

static trial_status try_scalars(runner *r, reference_run *reference, size_t rounds) {
  fixture *f = r->fixture;
  const double end = os_seconds() + scalar_seconds;
  hash_index seen = {0};
  trial_status status = TRIAL_OK;
  are_new(f, &seen);
  for (size_t round = 0; round < rounds && !status; round++) {
    if (round >= LEAST_SCALAR_ROUNDS && os_seconds() > end) break;
    for (size_t i = 0, step = 0; i < f->problem.arg_count; i++) {
      if (is_integer_scalar(&f->problem.args[i])) set_scalar(f, i, round, step++);
    }
    if (!are_new(f, &seen)) continue;
    if (!reference->runner.fixture) must(reference_open(reference, f));
    reference_answer(reference);
    bool disagrees;
    status = verify_fresh(r, &disagrees);
  }
  index_free(&seen);
  return status;
}

trial_status verify_other_scalars(runner *r) {
  fixture *f = r->fixture;
  size_t count = 0;
  for (size_t i = 0; i < f->problem.arg_count; i++) count += is_integer_scalar(&f->problem.args[i]);
  if (count == 0 || !reference_is_needed(f)) return TRIAL_OK;
  scalar_value *own = must_alloc(f->problem.arg_count, sizeof *own);
  for (size_t i = 0; i < f->problem.arg_count; i++) own[i] = f->slots[i].scalar;
  reference_run reference = {0};
  const trial_status status =
      try_scalars(r, &reference, count > 1 ? 2 * SCALAR_ROUNDS : SCALAR_ROUNDS);
  text reason = {0};
  describe_scalars(f, &reason);
  text_printf(&reason, ": %s", error_text());
  for (size_t i = 0; i < f->problem.arg_count; i++) f->slots[i].scalar = own[i];
  free(own);
  if (reference.runner.fixture) reference_answer(&reference);
  reference_close(&reference);
  if (status) error_set("with %s", text_string(&reason));
  text_free(&reason);
  return status;
}

trial_status verify_given(runner *r, const fixture *ordinary) {
  bool disagrees = false;
  trial_status status = verify_fresh(r, &disagrees);
  if (disagrees && !r->fixture->is_widened) {
    widen_tolerances(r->fixture, ordinary);
    status = verify_fresh(r, &disagrees);
  }
  if (status) error_set("on the given data: %s", error_text());
  return status;
}
