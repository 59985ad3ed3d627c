#include "tuner/engine/worker/sensitivity.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "generator/elements.h"
#include "tuner/engine/measure/statistics.h"
#include "tuner/engine/worker/answer.h"

enum {
  NEAR_MISS = 10,  // an answer is slightly wrong if it is off by one part in this many
  // A few outputs can be the same for other inputs by chance, so those are drawn again.
  MOST_DRAWS = 3,
  SMALL_ARRAY = 16,
};

// A sparse answer still tells, if enough of its elements do: a tenth of them, or a fiftieth if that
// makes 32.
static bool is_enough(size_t telling, size_t all) {
  return telling > 0 && (10 * telling >= all || (50 * telling >= all && telling >= 32));
}

static bool is_judged(const fixture *f, size_t i) {
  return f->slots[i].expected && !f->problem.args[i].is_independent;
}

static bool is_data(const gen_arg *arg) {
  return (arg->role == GEN_INPUT || arg->role == GEN_INOUT) && arg->count > 0;
}

static bool refuse(const fixture *f, size_t i, const char *reason, const char *or_else) {
  text fills = {0};
  for (const gen_arg *arg = f->problem.args; arg < f->problem.args + f->problem.arg_count; arg++) {
    if (!element_part_count(arg->type) || !(is_data(arg) || arg->role == GEN_SCALAR)) continue;
    text_printf(&fills, "%s'%s'", fills.length ? ", or of " : "the `fill` of ", arg->name);
    if (arg->type->kind != ELEMENT_STRUCT) text_printf(&fills, ", now %s", arg->checks->fill.text);
  }
  error_set("the data cannot tell a right '%s' from a wrong one: %s. Change %s%s",
            f->problem.args[i].name, reason,
            fills.length ? text_string(&fills) : "the kernel's arguments", or_else);
  text_free(&fills);
  return false;
}

// Sets each written array to what doing nothing would amount to: an inout's first values, or zeros.
static void do_nothing(fixture *f) {
  fixture_clear_outputs(f, 0);
  fixture_generate(f, GEN_INOUT, 0);
}

// A sample of the answer; of an inout, only where it has changed. The arrays are as do_nothing left
// them.
static size_t sample_answer(const fixture *f, size_t i, double values[FIXTURE_SAMPLE]) {
  double first[FIXTURE_SAMPLE];
  const size_t count = fixture_sample(f, i, ALL_PARTS, f->slots[i].expected, values);
  if (f->problem.args[i].role == GEN_OUTPUT) return count;
  fixture_sample(f, i, ALL_PARTS, f->slots[i].buffer.body, first);
  size_t kept = 0;
  for (size_t k = 0; k < count; k++) {
    if (values[k] != first[k] && !(isnan(values[k]) && isnan(first[k]))) values[kept++] = values[k];
  }
  return kept;
}

static bool is_mostly_nan(const fixture *f, size_t i) {
  double values[FIXTURE_SAMPLE];
  const size_t count = sample_answer(f, i, values);
  size_t numbers = 0;
  for (size_t k = 0; k < count; k++) numbers += isnan(values[k]) ? 0 : 1;
  return 10 * numbers < count;
}

// Sets an array to its answer with each float a tenth larger. False if that changes nothing.
static bool miss_narrowly(fixture *f, size_t i) {
  const gen_arg *arg = &f->problem.args[i];
  char *bytes = must_alloc(arg->bytes, 1);
  bool differs = false;
  worker_read(f->worker, f->slots[i].expected, 0, arg->bytes, bytes);
  for (size_t k = 0; k < arg->count * element_number_count(arg->type); k++) {
    const element_part number = element_number_at(arg->type, k);
    const double value = element_load(number.type, bytes + number.offset).real;
    if (number.type->kind != ELEMENT_FLOAT || !isnormal(value)) continue;
    differs |= element_store(number.type, numeric_of_real(value + value / NEAR_MISS),
                             bytes + number.offset);
  }
  worker_write(f->worker, f->slots[i].buffer.body, arg->bytes, bytes);
  free(bytes);
  return differs;
}

// A template's own comparison may read the other outputs, so those are right meanwhile. The arrays
// are as do_nothing left them, before and after.
static bool comparison_tells(fixture *f, size_t i) {
  for (size_t k = 0; k < f->problem.arg_count; k++) {
    const fixture_slot *slot = &f->slots[k];
    if (k != i && slot->expected)
      worker_copy(f->worker, slot->expected, slot->buffer.body, f->problem.args[k].bytes);
  }
  const char *passes = !answer_mismatches(f, i, 1) ? "its `compare` accepts doing nothing"
                       : miss_narrowly(f, i) && !answer_mismatches(f, i, 1)
                           ? "its `compare` accepts an answer that is off by a tenth"
                           : NULL;
  do_nothing(f);
  return !passes || refuse(f, i, passes, ", or its `compare`");
}

// An inout that stays as it was may be only an input, so it matters only if nothing else is
// written.
bool rejects_near_misses(fixture *f) {
  size_t unchanged = GEN_MOST_ARGS, written = 0;
  do_nothing(f);
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    if (!is_judged(f, i)) continue;
    const bool is_inout = f->problem.args[i].role == GEN_INOUT;
    const size_t changed = answer_mismatches(f, i, 0);
    if (is_inout && !changed) unchanged = i;
    written += !is_inout || changed;
    if (f->problem.args[i].has_comparison && changed && !comparison_tells(f, i)) return false;
    if (f->problem.args[i].has_comparison) continue;
    if (is_mostly_nan(f, i)) return refuse(f, i, "its answer is mostly NaN", "");
    if (!changed || is_enough(answer_mismatches(f, i, NEAR_MISS), changed)) continue;
    return refuse(f, i,
                  is_inout ? "it changes by little more than its tolerance"
                           : "its answer is little larger than its tolerance",
                  ", or its `tolerance`");
  }
  if (unchanged == GEN_MOST_ARGS) return true;
  if (!written) return refuse(f, unchanged, "the right answer is to leave it as it is", "");
  worker_warn(f->worker,
              "'%s' stays as it was; make it an input if it is only read, and otherwise change a "
              "`fill` so that it is written",
              f->problem.args[unchanged].name);
  return true;
}

// The number of values that are not the commonest, if that is over half of them.
static size_t count_uncommon(double *values, size_t count) {
  size_t numbers = 0, uncommon = 0;
  for (size_t k = 0; k < count; k++) {
    if (!isnan(values[k])) values[numbers++] = values[k];
  }
  const double commonest = median_of(values, numbers);
  for (size_t k = 0; k < numbers; k++) uncommon += values[k] != commonest;
  return uncommon;
}

typedef struct {
  bool has_inputs;
  bool varies[GEN_INOUT + 1];      // some array of that role has other values with another seed
  bool has_fixed_data;             // some array does not, and is not just one value repeated
  size_t relevant[GEN_MOST_ARGS];  // numbers that are written
  bool responds[GEN_MOST_ARGS];    // enough of them differ for other inputs
} survey;

static void survey_data(fixture *f, survey *s) {
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    const gen_arg *arg = &f->problem.args[i];
    cl_mem buffer = f->slots[i].buffer.body;
    if (!is_data(arg)) continue;
    double values[FIXTURE_SAMPLE];
    fixture_fill(f, i, 1, buffer);
    const uint32_t other = tools_checksum(&f->tools, buffer, arg->bytes);
    fixture_fill(f, i, 0, buffer);
    const bool varies = other != tools_checksum(&f->tools, buffer, arg->bytes);
    s->has_inputs |= arg->role == GEN_INPUT;
    s->varies[arg->role] |= varies;
    if (!varies)
      s->has_fixed_data |=
          count_uncommon(values, fixture_sample(f, i, ALL_PARTS, buffer, values)) > 0;
  }
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    const gen_arg *arg = &f->problem.args[i];
    if (is_judged(f, i))
      s->relevant[i] = arg->role == GEN_OUTPUT ? arg->count * element_number_count(arg->type)
                                               : answer_mismatches(f, i, 0);
  }
}

// Runs the reference on other inputs, and perhaps on other inouts too. Returns whether anything at
// all differs.
static bool try_other_data(reference_run *reference, survey *s, bool with_inouts) {
  fixture *f = reference->runner.fixture;
  bool differs = false;
  for (uint64_t draw = 1; draw <= MOST_DRAWS; draw++) {
    bool is_settled = true;
    for (size_t i = 0; i < f->problem.arg_count; i++)
      is_settled &= s->responds[i] || !s->relevant[i];
    if (is_settled) break;
    runner_reset(&reference->runner);
    fixture_generate(f, GEN_INPUT, draw);
    if (with_inouts) fixture_generate(f, GEN_INOUT, draw);
    reference_call(reference);
    for (size_t i = 0; i < f->problem.arg_count; i++) {
      const size_t count = s->relevant[i] ? answer_mismatches(f, i, 1) : 0;
      s->responds[i] |= is_enough(count, s->relevant[i]);
      differs |= count > 0;
    }
  }
  fixture_generate(f, GEN_INPUT, 0);
  return differs;
}

// With data that cannot be varied, it is only possible to see whether the answer is all one value.
static bool is_varied(const fixture *f, size_t i, bool has_varied_data) {
  double values[FIXTURE_SAMPLE];
  const size_t count = sample_answer(f, i, values);
  if (count < SMALL_ARRAY && has_varied_data) return true;
  return is_enough(count_uncommon(values, count), count);
}

bool rejects_other_answers(fixture *f, reference_run *reference) {
  static const char or_else[] =
      ", or mark it `independent = true` if it rightly depends on no data";
  survey s = {0};
  survey_data(f, &s);
  const bool varies = s.varies[GEN_INPUT] || s.varies[GEN_INOUT];
  if (!s.has_inputs && !varies && !s.has_fixed_data) return true;
  const bool can_vary_all = reference && varies && !s.has_fixed_data;
  const bool ignores_inputs =
      reference && s.varies[GEN_INPUT] && !try_other_data(reference, &s, false);
  if (reference && s.varies[GEN_INOUT] && !ignores_inputs) try_other_data(reference, &s, true);
  do_nothing(f);
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    if (!s.relevant[i] || s.responds[i]) continue;
    if (can_vary_all)
      return refuse(f, i, "its answer is the same, or nearly, for other inputs", or_else);
    if (!is_varied(f, i, varies || s.has_fixed_data))
      return refuse(f, i, "its answer is one value nearly everywhere", or_else);
  }
  return true;
}
