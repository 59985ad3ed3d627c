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
  const size_t size = arg->type->size;
  unsigned char *bytes = must_alloc(arg->bytes, 1);
  worker_read(f->worker, f->slots[i].buffer.body, 0, arg->bytes, bytes);
  for (unsigned char *low = bytes; low < bytes + arg->bytes; low += size) {
    if (*low > 1) *low ^= 1;
  }
  worker_write(f->worker, f->slots[i].buffer.body, arg->bytes, bytes);
  free(bytes);
}

// The median leaves out the few elements that jump, as at a threshold.
static double typical_gap(const fixture *f, size_t i) {
  double got[FIXTURE_SAMPLE], want[FIXTURE_SAMPLE];
  const size_t count = fixture_sample(f, i, f->slots[i].buffer.body, got);
  fixture_sample(f, i, f->slots[i].expected, want);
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
    if (is_read && arg->bytes && arg->type->kind == ELEMENT_FLOAT) nudge(given, i);
  }
  reference_call(&reference);
  for (size_t i = 0; i < given->problem.arg_count; i++) {
    const gen_arg *arg = &given->problem.args[i];
    fixture_slot *slot = &given->slots[i];
    const bool is_exact = slot->tolerance.absolute + slot->tolerance.relative == 0;
    if (!slot->expected || arg->type->kind != ELEMENT_FLOAT || is_exact) continue;
    const double usual = ordinary->slots[i].typical;
    const double growth = usual > 0 ? fmax(0, slot->typical / usual - 1) : 0;
    slot->tolerance.absolute += growth * arg->absolute + roundings * typical_gap(given, i);
  }
  fixture_generate(given, GEN_INPUT, 0);
  reference_close(&reference);
}
