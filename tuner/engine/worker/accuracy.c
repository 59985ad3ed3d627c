#include "tuner/engine/worker/accuracy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "generator/elements.h"
#include "generator/explanation.h"
#include "tuner/engine/worker/answer.h"
#include "tuner/engine/worker/reference.h"

static const double allowed_ratio = 2;

typedef struct {
  double worst, squares;
} errors;

static bool reorders(const runner *r) {
  gen_explanation e = {0};
  gen_template *t = &r->fixture->worker->template;
  const bool does = t->has_precise &&
                    !gen_explain(t, r->fixture->problem.shape, r->variant->config, false, &e) &&
                    e.reorders;
  arena_free(&e.memory);
  return does;
}

static char *read_whole(const fixture *f, size_t arg, cl_mem buffer) {
  char *bytes = must_alloc(f->problem.args[arg].bytes, 1);
  worker_read(f->worker, buffer, 0, f->problem.args[arg].bytes, bytes);
  return bytes;
}

// False if the template has none at this shape. The fixture keeps it for as long as its answer.
static bool provide_precise(fixture *f) {
  worker *w = f->worker;
  reference_run run = {0};
  if (f->has_precise) return true;
  f->has_precise = !gen_variant_precise(&w->template, f->problem.shape, &run.variant) &&
                   run.variant.launch_count && !build_alone(w, &run.variant, &run.code) &&
                   !runner_open_placed(&run.runner, f, NULL, &run.variant, &run.code);
  if (f->has_precise) runner_reset(&run.runner);
  if (f->has_precise) reference_call(&run);
  for (size_t i = 0; f->has_precise && i < f->problem.arg_count; i++) {
    free(f->slots[i].precise);
    f->slots[i].precise = f->slots[i].expected ? read_whole(f, i, f->slots[i].buffer.body) : NULL;
  }
  reference_close(&run);
  return f->has_precise;
}

static void add_error(errors *e, double error) {
  e->worst = fmax(e->worst, fabs(error));
  e->squares += error * error;
}

// Where the reference or the precise answer is not finite, the variant must be the same as one.
static bool part_is_accurate(const gen_arg *arg, const element_part *part,
                             const char *const answers[3]) {
  errors own = {0}, reference = {0}, size = {0};
  for (size_t k = 0; k < arg->count * part->lanes; k++) {
    const size_t at =
        k / part->lanes * arg->type->size + part->offset + k % part->lanes * part->type->size;
    const double got = element_load(part->type, answers[0] + at).real,
                 want = element_load(part->type, answers[1] + at).real,
                 precise = element_load(part->type, answers[2] + at).real;
    if (got == want && !isfinite(got - precise)) continue;
    if (isnan(got) && isnan(want)) continue;
    if (!isfinite(got - precise) && got != precise) return false;
    if (!isfinite(precise)) continue;
    add_error(&own, got - precise);
    add_error(&reference, isfinite(want) ? want - precise : 0);
    add_error(&size, precise);
  }
  const double rounding = ldexp(1, 1 - part->type->precision);
  if (own.worst <= allowed_ratio * reference.worst + rounding * size.worst &&
      sqrt(own.squares) <= allowed_ratio * sqrt(reference.squares) + rounding * sqrt(size.squares))
    return true;
  return FALSE_BECAUSE(
      "%s; against double precision its worst error is %.3g, and the reference's %.3g",
      error_text(), own.worst, reference.worst);
}

static bool is_accurate(const fixture *f, size_t i, const char *got) {
  const gen_arg *arg = &f->problem.args[i];
  char *want = read_whole(f, i, f->slots[i].expected);
  bool is = true;
  for (size_t k = 0; is && k < element_part_count(arg->type); k++) {
    const element_part part = element_part_at(arg->type, k);
    is = part.type->kind != ELEMENT_FLOAT ||
         part_is_accurate(arg, &part, (const char *const[]){got, want, f->slots[i].precise});
  }
  free(want);
  return is;
}

// Whether all that disagrees in an array is floats of less than double precision.
static bool may_be_rounding(fixture *f, size_t i) {
  const gen_arg *arg = &f->problem.args[i];
  const fixture_slot *slot = &f->slots[i];
  bool may = !arg->has_comparison;
  for (size_t k = 0; may && k < element_part_count(arg->type); k++) {
    const element_type *type = element_part_at(arg->type, k).type;
    may = (type->kind == ELEMENT_FLOAT && type->size < sizeof(double)) ||
          !tools_compare(&f->tools, i, k, &slot->tolerances[k], 1,
                         (compared_buffers){slot->buffer.body, slot->expected, slot->first})
               .count;
  }
  return may;
}

bool accuracy_forgives(const runner *r) {
  fixture *f = r->fixture;
  char *got[GEN_MOST_ARGS] = {0};
  text reason = {0};
  text_add(&reason, error_text());
  bool forgives = reference_is_needed(f) && reorders(r);
  for (size_t i = 0; forgives && i < f->problem.arg_count; i++) {
    if (!f->slots[i].expected || !answer_mismatches(f, i, 1)) continue;
    forgives = may_be_rounding(f, i);
    got[i] = read_whole(f, i, f->slots[i].buffer.body);
  }
  forgives = forgives && provide_precise(f);
  error_set("%s", text_string(&reason));
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    forgives = forgives && (!got[i] || is_accurate(f, i, got[i]));
    free(got[i]);
  }
  text_free(&reason);
  return forgives;
}
