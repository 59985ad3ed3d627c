#include "tuner/engine/worker/widen.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "tuner/engine/measure/statistics.h"
#include "tuner/engine/worker/reference.h"

// How many times the effect of rounding each input once a variant may be off by.
static const double roundings = 64;

// Moves each value by its last bit. Equal values stay equal. Zeros, whole numbers and the like,
// whose low bits are zero, stay as they are, since a kernel may compare with them.
static void nudge(fixture *f, size_t i) {
  const gen_arg *arg = &f->problem.args[i];
  unsigned char *bytes = must_alloc(arg->bytes, 1);
  worker_read(f->worker, f->slots[i].buffer.body, 0, arg->bytes, bytes);
  for (size_t k = 0; k < arg->count * element_number_count(arg->type); k++) {
    const element_part number = element_number_at(arg->type, k);
    // A narrow float's last bit is far coarser than the arithmetic that is done with it.
    const bool is_rounded = number.type->kind == ELEMENT_FLOAT && !element_is_narrow(number.type);
    if (is_rounded && bytes[number.offset] > 1) bytes[number.offset] ^= 1;
  }
  worker_write(f->worker, f->slots[i].buffer.body, arg->bytes, bytes);
  free(bytes);
}

// The median leaves out the few elements that jump, as at a threshold.
static double typical_gap(const fixture *f, size_t i, size_t part) {
  double got[FIXTURE_SAMPLE], want[FIXTURE_SAMPLE];
  const size_t count = fixture_sample(f, i, part, f->slots[i].buffer.body, got);
  fixture_sample(f, i, part, f->slots[i].expected, want);
  size_t kept = 0;
  for (size_t k = 0; k < count; k++) {
    const double gap = fabs(got[k] - want[k]);
    if (isfinite(gap) && (gap > 0 || want[k] != 0)) got[kept++] = gap;
  }
  return median_of(got, kept);
}

void widen_tolerances(fixture *given, const fixture *ordinary) {
  reference_run reference;
  given->is_widened = true;
  must(reference_open(&reference, given));
  runner_reset(&reference.runner);
  for (size_t i = 0; i < given->problem.arg_count; i++) {
    const gen_arg *arg = &given->problem.args[i];
    const bool is_read = arg->role == GEN_INPUT || arg->role == GEN_INOUT;
    if (is_read && arg->bytes) nudge(given, i);
  }
  reference_call(&reference);
  for (size_t i = 0; i < given->problem.arg_count; i++) {
    const gen_arg *arg = &given->problem.args[i];
    for (size_t part = 0; given->slots[i].expected && part < element_part_count(arg->type);
         part++) {
      tolerance *t = &given->slots[i].tolerances[part];
      if (element_part_at(arg->type, part).type->kind != ELEMENT_FLOAT ||
          t->absolute + t->relative == 0)
        continue;
      const double usual = ordinary->slots[i].tolerances[part].typical;
      const double growth = usual > 0 ? fmax(0, t->typical / usual - 1) : 0;
      t->absolute += growth * arg->checks[part].absolute + roundings * typical_gap(given, i, part);
    }
  }
  fixture_generate(given, GEN_INPUT, 0);
  reference_close(&reference);
}
