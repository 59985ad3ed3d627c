#include "tuner/engine/worker/fixture.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "generator/elements.h"
#include "tuner/engine/measure/statistics.h"

static void copy_bytes(const fixture *f, cl_mem from, cl_mem to, size_t bytes) {
  must_cl(clEnqueueCopyBuffer(f->worker->queue, from, to, 0, 0, bytes, 0, NULL, NULL),
          "copying a buffer");
}

static void fill_slot(fixture *f, size_t i, uint64_t offset, bool is_timed) {
  const fixture_slot *slot = &f->slots[i];
  if (slot->given.body && (is_timed || f->problem.args[i].is_supplied)) {
    copy_bytes(f, slot->given.body, slot->buffer.body, slot->given.bytes);
  } else {
    tools_fill(&f->tools, i, f->edge, f->seed + offset, slot->buffer.body);
  }
}

void fixture_generate(fixture *f, gen_role role, uint64_t offset) {
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    if (f->problem.args[i].role == role) fill_slot(f, i, offset, false);
  }
}

void fixture_restore_timed(fixture *f) {
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    if (f->problem.args[i].role == GEN_INOUT) fill_slot(f, i, 0, true);
  }
}

void fixture_clear_outputs(fixture *f, uint32_t word) {
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    if (f->problem.args[i].role == GEN_OUTPUT) guarded_reset(f->worker, &f->slots[i].buffer, word);
  }
}

void fixture_repair(fixture *f) {
  for (size_t i = 0; i < f->problem.arg_count; i++)
    guarded_reset(f->worker, &f->slots[i].buffer, POISON);
  fixture_generate(f, GEN_INPUT, 0);
}

static void prepare_given(fixture *f, size_t i) {
  const gen_arg *arg = &f->problem.args[i];
  fixture_slot *slot = &f->slots[i];
  const char *path = user_data_path(&f->worker->setup.data, &f->problem, i, false);
  f->has_given_answer |= user_data_path(&f->worker->setup.data, &f->problem, i, true) != NULL;
  if (!path) return;
  must(guarded_create(f->worker, arg->bytes, false, &slot->given));
  worker_upload(f->worker, path, arg->bytes, slot->given.body);
  if (arg->role == GEN_INPUT) f->timed_args[i].value = &slot->given.body;
  if (arg->role != GEN_SCALAR) return;
  worker_read(f->worker, slot->given.body, 0, arg->bytes, &slot->given_scalar);
  f->timed_args[i].value = &slot->given_scalar;
}

static void prepare_slot(fixture *f, size_t i) {
  const gen_arg *arg = &f->problem.args[i];
  fixture_slot *slot = &f->slots[i];
  must(guarded_create(f->worker, arg->bytes, gen_arg_is_written(arg), &slot->buffer));
  f->args[i] = f->timed_args[i] = arg->role == GEN_SCALAR
                                      ? (kwhet_arg){arg->bytes, &slot->scalar}
                                      : (kwhet_arg){sizeof(cl_mem), &slot->buffer.body};
  f->bytes += arg->bytes;
  prepare_given(f, i);
  if (arg->role != GEN_OUTPUT) fill_slot(f, i, 0, false);
  if (arg->role == GEN_INPUT)
    slot->checksum = tools_checksum(&f->tools, slot->buffer.body, arg->bytes);
  if (arg->role == GEN_SCALAR)
    worker_read(f->worker, slot->buffer.body, 0, arg->bytes, &slot->scalar);
}

kw_status fixture_create(worker *w, const char *shape, uint64_t seed, bool edge, fixture **out) {
  gen_problem problem;
  TRY(gen_problem_create(&w->template, shape, &problem));
  const kw_status status = worker_require_data(w, &problem);
  if (status) gen_problem_free(&problem);
  if (status) return status;
  fixture *f = *out = must_alloc(1, sizeof *f);
  *f = (fixture){.worker = w, .problem = problem, .seed = seed, .edge = edge};
  worker_use_device(w, USE_COMPILING);
  tools_open(&f->tools, w, &f->problem);
  worker_use_device(w, USE_VERIFYING);
  for (size_t i = 0; i < problem.arg_count; i++) prepare_slot(f, i);
  return KW_OK;
}

void fixture_free(fixture *f) {
  if (!f) return;
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    guarded_free(&f->slots[i].buffer);
    guarded_free(&f->slots[i].given);
    if (f->slots[i].expected) clReleaseMemObject(f->slots[i].expected);
  }
  tools_close(&f->tools);
  gen_problem_free(&f->problem);
  free(f);
}

// The median size of the finite, nonzero values in some stretches of the expected array.
static double typical_size(const fixture *f, const gen_arg *arg, cl_mem expected) {
  enum { STRETCHES = 8, LENGTH = 256 };
  double sizes[STRETCHES * LENGTH];
  size_t count = 0;
  for (size_t first = 0; first < arg->count; first += arg->count / STRETCHES + LENGTH) {
    const size_t length = arg->count - first < LENGTH ? arg->count - first : LENGTH;
    char bytes[LENGTH * 8];
    worker_read(f->worker, expected, first * arg->type->size, length * arg->type->size, bytes);
    for (size_t i = 0; i < length; i++) {
      sizes[count] = fabs(element_load(arg->type, bytes + i * arg->type->size).real);
      count += isfinite(sizes[count]) && sizes[count] > 0;
    }
  }
  return median_of(sizes, count);
}

void fixture_keep_answer(fixture *f) {
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    const gen_arg *arg = &f->problem.args[i];
    fixture_slot *slot = &f->slots[i];
    const char *answer = user_data_path(&f->worker->setup.data, &f->problem, i, true);
    if (!gen_arg_is_written(arg) || arg->bytes == 0 || (f->has_given_answer && !answer)) continue;
    slot->expected = worker_allocate(f->worker, arg->bytes);
    if (answer) worker_upload(f->worker, answer, arg->bytes, slot->expected);
    if (!answer) copy_bytes(f, slot->buffer.body, slot->expected, arg->bytes);
    slot->checksum = tools_checksum(&f->tools, slot->expected, arg->bytes);
    slot->absolute = arg->absolute;
    if (arg->typical > 0) slot->absolute += arg->typical * typical_size(f, arg, slot->expected);
  }
}

bool fixture_intact(fixture *f) {
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    const gen_arg *arg = &f->problem.args[i];
    const fixture_slot *slot = &f->slots[i];
    if (arg->role == GEN_SCALAR) continue;
    if (!guarded_intact(f->worker, &slot->buffer, arg->name)) return false;
    if (arg->role == GEN_INPUT &&
        tools_checksum(&f->tools, slot->buffer.body, arg->bytes) != slot->checksum) {
      return FALSE_BECAUSE("changed the input '%s'", arg->name);
    }
  }
  return true;
}

// Writes the element as text, and tells whether it still holds the poison.
static bool show_element(const fixture *f, const gen_arg *arg, cl_mem buffer, size_t at,
                         element_text *shown) {
  static const uint32_t poison[2] = {POISON, POISON};
  const size_t size = arg->type->size;
  char bytes[8];
  worker_read(f->worker, buffer, at * size, size, bytes);
  *shown = element_format(arg->type, bytes, size == 4 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG);
  return !memcmp(bytes, (const char *)poison + at * size % 4, size);
}

static void describe(const fixture *f, const gen_arg *arg, const fixture_slot *slot, mismatch m) {
  element_text got, want;
  const bool unwritten = show_element(f, arg, slot->buffer.body, m.example, &got);
  if (show_element(f, arg, slot->expected, m.example, &want)) {
    error_set("the reference leaves %s[%zu] unwritten, or makes it from memory outside its arrays",
              arg->name, m.example);
  } else if (unwritten) {
    error_set("%s[%zu] was left unwritten or made from unwritten memory, but should be %s",
              arg->name, m.example, want.text);
  } else {
    error_set("%s[%zu] is %s, but should be %s", arg->name, m.example, got.text, want.text);
  }
  error_set("%s (%zu of %zu elements differ)", error_text(), m.count, arg->count);
}

bool fixture_agrees(fixture *f) {
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    const gen_arg *arg = &f->problem.args[i];
    const fixture_slot *slot = &f->slots[i];
    if (!slot->expected) continue;
    const mismatch m =
        tools_compare(&f->tools, i, slot->absolute, slot->buffer.body, slot->expected);
    if (m.count == 0) continue;
    // An earlier variant may have overwritten the answer. If so, a new worker judges this one.
    if (tools_checksum(&f->tools, slot->expected, arg->bytes) != slot->checksum) {
      must(FAIL(KW_SYSTEM, "memory far outside the arguments was overwritten"));
    }
    describe(f, arg, slot, m);
    return false;
  }
  return true;
}
