#include "tuner/engine/worker/answer.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/file.h"
#include "generator/elements.h"
#include "tuner/engine/measure/statistics.h"

// The median size of those values that are finite and not zero. It reorders them.
static double typical_size(double *values, size_t count) {
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    if (isfinite(values[i]) && values[i] != 0) values[kept++] = fabs(values[i]);
  }
  return median_of(values, kept);
}

static void set_tolerance(fixture *f, size_t i) {
  const gen_arg *arg = &f->problem.args[i];
  fixture_slot *slot = &f->slots[i];
  double expected[FIXTURE_SAMPLE], changes[FIXTURE_SAMPLE];
  const size_t count = fixture_sample(f, i, slot->expected, expected);
  slot->tolerance =
      (tolerance){.relative = arg->relative, .least = arg->least, .change = arg->change};
  if (arg->change > 0) {
    if (!slot->first) slot->first = worker_allocate(f->worker, arg->bytes);
    fixture_fill(f, i, 0, slot->first);
    fixture_sample(f, i, slot->first, changes);
    for (size_t k = 0; k < count; k++) changes[k] -= expected[k];
    slot->tolerance.typical_change = typical_size(changes, count);
  }
  slot->typical = typical_size(expected, count);
  slot->tolerance.absolute = arg->absolute + arg->typical * slot->typical;
  // A bound on the sum of the errors alone lets any one element use all of it.
  if (slot->tolerance.absolute + arg->relative == 0) slot->tolerance.absolute = arg->total;
}

void answer_keep(fixture *f) {
  worker *w = f->worker;
  f->has_answer = true;
  for (size_t i = 0; i < f->problem.arg_count && !w->setup.unverified; i++) {
    const gen_arg *arg = &f->problem.args[i];
    fixture_slot *slot = &f->slots[i];
    const char *given = user_data_path(&w->setup.data, &f->problem, i, true);
    if (!gen_arg_is_written(arg) || arg->bytes == 0 || (f->has_given_answer && !given)) continue;
    if (!slot->expected) slot->expected = worker_allocate(w, arg->bytes);
    if (given) worker_upload(w, given, arg->bytes, slot->expected);
    if (!given) worker_copy(w, slot->buffer.body, slot->expected, arg->bytes);
    slot->checksum = tools_checksum(&f->tools, slot->expected, arg->bytes);
    set_tolerance(f, i);
  }
}

mismatch answer_compare(fixture *f, size_t arg, unsigned scale) {
  const fixture_slot *slot = &f->slots[arg];
  const compared_buffers buffers = {slot->buffer.body, slot->expected, slot->first};
  return tools_compare(&f->tools, arg, &slot->tolerance, scale, buffers);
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
    if (slot->first) show_element(f, arg, slot->first, m.example, &got);
    if (slot->first) error_set("%s, from %s", error_text(), got.text);
  }
  error_set("%s (%zu of %zu elements differ)", error_text(), m.count, arg->count);
}

// Few templates bound the sum of the errors, so it is worked out on the host.
static bool total_agrees(const fixture *f, const gen_arg *arg, const fixture_slot *slot) {
  char *got = must_alloc(2, arg->bytes), *want = got + arg->bytes;
  worker_read(f->worker, slot->buffer.body, 0, arg->bytes, got);
  worker_read(f->worker, slot->expected, 0, arg->bytes, want);
  double total = 0;
  for (size_t at = 0; at < arg->bytes; at += arg->type->size) {
    const double gap =
        element_load(arg->type, got + at).real - element_load(arg->type, want + at).real;
    if (isfinite(gap)) total += fabs(gap);
  }
  free(got);
  return total <= arg->total ||
         FALSE_BECAUSE("the errors of '%s' add up to %g, but may to %g at most", arg->name, total,
                       arg->total);
}

bool answer_agrees(fixture *f) {
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    const gen_arg *arg = &f->problem.args[i];
    const fixture_slot *slot = &f->slots[i];
    if (!slot->expected) continue;
    const mismatch m = answer_compare(f, i, 1);
    if (m.count == 0 && (arg->total == 0 || total_agrees(f, arg, slot))) continue;
    // An earlier variant may have overwritten the answer. If so, a new worker judges this one.
    if (tools_checksum(&f->tools, slot->expected, arg->bytes) != slot->checksum)
      must(FAIL(KW_SYSTEM, "memory far outside the arguments was overwritten"));
    if (m.count) describe(f, arg, slot, m);
    return false;
  }
  return true;
}

// A published answer is this key, and then each written array.
static uint64_t key_of(const fixture *f) {
  const worker *w = f->worker;
  const uint64_t parts[] = {f->seed, f->data, w->setup.data.timed, w->setup.data.verifying};
  const uint64_t problem = hash_string(hash_string(0, w->template.edition.hex), f->problem.shape);
  return hash_bytes(problem, parts, sizeof parts);
}

static size_t written_bytes(const gen_arg *arg) {
  return gen_arg_is_written(arg) ? arg->bytes : 0;
}

static size_t published_bytes(const fixture *f) {
  size_t bytes = sizeof(uint64_t);
  for (size_t i = 0; i < f->problem.arg_count; i++) bytes += written_bytes(&f->problem.args[i]);
  return bytes;
}

// If it cannot be written, each worker works the answer out for itself.
void answer_publish(const fixture *f, const char *label) {
  const uint64_t key = key_of(f);
  char *bytes = must_alloc(published_bytes(f), 1);
  memcpy(bytes, &key, sizeof key);
  size_t at = sizeof key;
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    const size_t count = written_bytes(&f->problem.args[i]);
    if (count) worker_read(f->worker, f->slots[i].expected, 0, count, bytes + at);
    at += count;
  }
  text path = {0};
  text_printf(&path, "%s/answer-%s", f->worker->setup.temp_path, label);
  (void)file_replace(text_string(&path), bytes, at);
  text_free(&path);
  free(bytes);
}

bool answer_fetch(fixture *f, const char *label) {
  const size_t size = published_bytes(f);
  const uint64_t key = key_of(f);
  text path = {0};
  void *bytes;
  text_printf(&path, "%s/answer-%s", f->worker->setup.temp_path, label);
  const bool is_mapped =
      (size_t)file_inspect(text_string(&path)).size == size && !file_map(path.data, size, &bytes);
  text_free(&path);
  if (!is_mapped) return false;
  const bool matches = !memcmp(bytes, &key, sizeof key);
  for (size_t i = 0, at = sizeof key; matches && i < f->problem.arg_count; i++) {
    const size_t count = written_bytes(&f->problem.args[i]);
    if (count) worker_write(f->worker, f->slots[i].buffer.body, count, (char *)bytes + at);
    at += count;
  }
  file_unmap(bytes, size);
  if (matches) answer_keep(f);
  return matches;
}
