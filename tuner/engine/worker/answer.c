#include "tuner/engine/worker/answer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/os/file.h"
#include "generator/comparison.h"
#include "generator/elements.h"

// The median size of the distinct values that are finite and not zero, so that a sentinel counts
// once. Where a twentieth of them are far smaller, those set it, or they would not be checked at
// all. Sums that cancel have a twentieth at about a tenth of the median. It reorders the values.
static double typical_size(double *values, size_t count) {
  enum { SMALL_SHARE = 20, FAR_SMALLER = 100 };
  size_t kept = 0, distinct = 0;
  for (size_t i = 0; i < count; i++) {
    if (isfinite(values[i]) && values[i] != 0) values[kept++] = fabs(values[i]);
  }
  qsort(values, kept, sizeof *values, doubles_ascending);
  for (size_t i = 0; i < kept; i++) {
    if (!distinct || values[i] != values[distinct - 1]) values[distinct++] = values[i];
  }
  if (distinct < SMALL_SHARE) return distinct ? values[(distinct - 1) / 2] : 0;
  return fmin(values[distinct / 2], FAR_SMALLER * values[distinct / SMALL_SHARE]);
}

static tolerance tolerance_of(const fixture *f, size_t i, size_t part) {
  const gen_check *check = &f->problem.args[i].checks[part];
  const fixture_slot *slot = &f->slots[i];
  double expected[FIXTURE_SAMPLE], changes[FIXTURE_SAMPLE];
  const size_t count = fixture_sample(f, i, part, slot->expected, expected);
  tolerance t = {.relative = check->relative, .floor = check->floor, .change = check->change};
  if (slot->first) {
    fixture_sample(f, i, part, slot->first, changes);
    for (size_t k = 0; k < count; k++) changes[k] -= expected[k];
    t.typical_change = typical_size(changes, count);
  }
  t.typical = typical_size(expected, count);
  t.absolute = check->absolute + check->typical * t.typical;
  // A bound on the sum of the errors alone lets any one element use all of it.
  if (t.absolute + check->relative == 0) t.absolute = check->total;
  return t;
}

static void set_tolerances(fixture *f, size_t i) {
  const gen_arg *arg = &f->problem.args[i];
  fixture_slot *slot = &f->slots[i];
  const size_t parts = element_part_count(arg->type);
  if (!slot->tolerances) slot->tolerances = must_alloc(parts, sizeof(tolerance));
  if (gen_arg_has_change(arg) && !slot->first) slot->first = worker_allocate(f->worker, arg->bytes);
  if (slot->first) fixture_fill(f, i, 0, slot->first);
  for (size_t part = 0; part < parts; part++) slot->tolerances[part] = tolerance_of(f, i, part);
}

void answer_keep(fixture *f) {
  worker *w = f->worker;
  f->has_answer = true;
  f->has_precise = false;
  for (size_t i = 0; i < f->problem.arg_count && !w->setup.unverified; i++) {
    const gen_arg *arg = &f->problem.args[i];
    fixture_slot *slot = &f->slots[i];
    const char *given = user_data_path(&w->setup.data, &f->problem, i, true);
    if (!gen_arg_is_written(arg) || arg->bytes == 0 || (f->has_given_answer && !given)) continue;
    if (!slot->expected) slot->expected = worker_allocate(w, arg->bytes);
    if (given) worker_upload(w, given, arg->bytes, slot->expected);
    if (!given) worker_copy(w, slot->buffer.body, slot->expected, arg->bytes);
    slot->checksum = tools_checksum(&f->tools, slot->expected, arg->bytes);
    set_tolerances(f, i);
  }
}

static mismatch compare_part(fixture *f, size_t arg, size_t part, unsigned scale) {
  const fixture_slot *slot = &f->slots[arg];
  const compared_buffers buffers = {slot->buffer.body, slot->expected, slot->first};
  return tools_compare(&f->tools, arg, part, &slot->tolerances[part], scale, buffers);
}

static void read_array(void *context, size_t arg, gen_side side, void *into) {
  const fixture *f = context;
  const fixture_slot *slot = &f->slots[arg];
  const size_t bytes = f->problem.args[arg].bytes;
  if (f->problem.args[arg].role == GEN_SCALAR) {
    memcpy(into, &slot->scalar, bytes);
  } else if (bytes) {
    worker_read(f->worker,
                side == GEN_WANTED && slot->expected ? slot->expected : slot->buffer.body, 0, bytes,
                into);
  }
}

// A mistake in the comparison is the template's, and no variant's.
static bool own_comparison_agrees(fixture *f, size_t arg) {
  worker *w = f->worker;
  const int blamed = w->activity->item;
  bool agrees;
  worker_blame(w, BLAME_SETUP);
  must(gen_compare(&w->template, &f->problem, arg, read_array, f, &agrees));
  worker_blame(w, blamed);
  return agrees || FALSE_BECAUSE("'%s' is wrong: %s", f->problem.args[arg].name, error_text());
}

size_t answer_mismatches(fixture *f, size_t arg, unsigned scale) {
  const gen_arg *a = &f->problem.args[arg];
  if (a->has_comparison && scale)
    return own_comparison_agrees(f, arg) ? 0 : a->count * element_number_count(a->type);
  size_t count = 0;
  for (size_t part = 0; part < element_part_count(a->type); part++)
    count += compare_part(f, arg, part, scale).count;
  return count;
}

// Writes the number at `offset` as text, and tells whether it still holds the poison.
static bool show_number(const fixture *f, const fixture_slot *slot, const element_type *type,
                        cl_mem buffer, size_t offset, element_text *shown) {
  const uint32_t poison[2] = {slot->buffer.poison, slot->buffer.poison};
  char bytes[8];
  worker_read(f->worker, buffer, offset, type->size, bytes);
  *shown = element_format(type, bytes, element_digits(type));
  return !memcmp(bytes, (const char *)poison + offset % 4, type->size);
}

// As in y[7], bodies[7].mass or x[7][1].
static void name_number(const gen_arg *arg, const element_part *part, size_t number, text *out) {
  const size_t lane = number % part->lanes, each = part->is_complex ? 2 : 1;
  text_printf(out, "%s[%zu]%s%s", arg->name, number / part->lanes, *part->name ? "." : "",
              part->name);
  if (part->lanes > each) text_printf(out, "[%zu]", lane / each);
  if (part->is_complex) text_add(out, lane % 2 ? ".imag" : ".real");
}

static void describe(const fixture *f, size_t i, const element_part *part, mismatch m) {
  const gen_arg *arg = &f->problem.args[i];
  const fixture_slot *slot = &f->slots[i];
  const size_t at = m.example / part->lanes * arg->type->size + part->offset +
                    m.example % part->lanes * part->type->size;
  element_text got, want;
  text name = {0};
  name_number(arg, part, m.example, &name);
  const bool unwritten = show_number(f, slot, part->type, slot->buffer.body, at, &got);
  if (show_number(f, slot, part->type, slot->expected, at, &want)) {
    error_set("the reference leaves %s unwritten, or makes it from memory outside its arrays",
              text_string(&name));
  } else if (unwritten) {
    error_set("%s was left unwritten or made from unwritten memory, but should be %s",
              text_string(&name), want.text);
  } else {
    error_set("%s is %s, but should be %s", text_string(&name), got.text, want.text);
    if (slot->first) show_number(f, slot, part->type, slot->first, at, &got);
    if (slot->first) error_set("%s, from %s", error_text(), got.text);
  }
  error_set("%s (%zu of %zu elements differ)", error_text(), m.count, arg->count * part->lanes);
  text_free(&name);
}

// Few templates bound the sum of the errors, so it is worked out on the host.
static bool total_agrees(const fixture *f, size_t i, const element_part *part, double most) {
  const gen_arg *arg = &f->problem.args[i];
  char *got = must_alloc(2, arg->bytes), *want = got + arg->bytes;
  worker_read(f->worker, f->slots[i].buffer.body, 0, arg->bytes, got);
  worker_read(f->worker, f->slots[i].expected, 0, arg->bytes, want);
  double total = 0;
  for (size_t k = 0; k < arg->count * part->lanes; k++) {
    const size_t at =
        k / part->lanes * arg->type->size + part->offset + k % part->lanes * part->type->size;
    const double gap =
        element_load(part->type, got + at).real - element_load(part->type, want + at).real;
    if (isfinite(gap)) total += fabs(gap);
  }
  free(got);
  return total <= most || FALSE_BECAUSE("the errors of '%s' add up to %g, but may to %g at most",
                                        arg->name, total, most);
}

static bool numbers_agree(fixture *f, size_t i) {
  const gen_arg *arg = &f->problem.args[i];
  for (size_t k = 0; k < element_part_count(arg->type); k++) {
    const element_part part = element_part_at(arg->type, k);
    const mismatch m = compare_part(f, i, k, 1);
    if (m.count) describe(f, i, &part, m);
    if (m.count || (arg->checks[k].total > 0 && !total_agrees(f, i, &part, arg->checks[k].total)))
      return false;
  }
  return true;
}

bool answer_agrees(fixture *f) {
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    const gen_arg *arg = &f->problem.args[i];
    const fixture_slot *slot = &f->slots[i];
    if (!slot->expected || (arg->has_comparison ? own_comparison_agrees : numbers_agree)(f, i))
      continue;
    // An earlier variant may have overwritten the answer. If so, a new worker judges this one.
    if (tools_checksum(&f->tools, slot->expected, arg->bytes) != slot->checksum)
      must(FAIL(KW_SYSTEM, "memory far outside the arguments was overwritten"));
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
