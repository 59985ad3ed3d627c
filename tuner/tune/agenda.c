#include "tuner/tune/agenda.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "generator/variant.h"
#include "runtime/catalog.h"
#include "tuner/files/shape_list.h"
#include "tuner/support/system.h"
#include "tuner/worker/guarded.h"

// Besides the arguments, a worker keeps the reference's answer.
static kw_status check_room(const gen_problem *problem, const device_info *device) {
  double bytes = 0;
  for (const gen_arg *arg = problem->args; arg < problem->args + problem->arg_count; arg++) {
    bytes += (double)arg->bytes * (gen_arg_is_written(arg) ? 2 : 1);
    if (arg->bytes + 2 * (size_t)GUARD + 4 > device->max_buffer_bytes) bytes = INFINITY;
  }
  if (bytes <= (double)device->memory_bytes) return KW_OK;
  return FAIL(KW_UNSUPPORTED,
              "%s does not fit %s together with what verifies it; tune a smaller shape,"
              " whose winner serves this one too",
              problem->shape, device->name);
}

static kw_status check(gen_template *t, const gen_problem *problem, const device_info *device) {
  gen_variant v;
  TRY(check_room(problem, device));
  TRY(gen_variant_default(t, problem->shape, &v));
  gen_variant_free(&v);
  TRY(gen_variant_reference(t, problem->shape, &v));
  const bool idle = v.launch_count == 0;
  gen_variant_free(&v);
  return idle ? FAIL(KW_BAD_SHAPE, "%s does nothing at %s, so there is nothing to tune", t->name,
                     problem->shape)
              : KW_OK;
}

static bool is_listed(const agenda *a, const agenda_item *item) {
  for (size_t i = 0; i < a->count; i++) {
    if (a->items[i].template == item->template &&
        !strcmp(a->items[i].problem.shape, item->problem.shape))
      return true;
  }
  return false;
}

static kw_status add_shape(agenda *a, agenda_subject *s, const char *shape,
                           const device_info *device) {
  agenda_item item = {.template = &s->template, .data = &s->data};
  TRY(gen_problem_create(item.template, shape, &item.problem));
  item.problem.identity += s->data.verifying;
  kw_status status = supplies_check(item.data, item.template, &item.problem);
  if (!status) status = check(item.template, &item.problem, device);
  if (status || is_listed(a, &item)) {
    gen_problem_free(&item.problem);
  } else {
    APPEND(a->items, a->count, item);
  }
  return status;
}

// A typical shape that the device cannot run is passed over, unless that leaves the user nothing.
static kw_status add_typical(agenda *a, agenda_subject *s, const device_info *device,
                             bool asked_for) {
  const gen_template *t = &s->template;
  const size_t before = a->count;
  if (t->key_count == 0) return add_shape(a, s, "", device);
  if (t->typical_count == 0 && add_shape(a, s, "", device)) {
    return FAIL(KW_BAD_SHAPE, "%s has no typical shapes, so give --shape: %s", t->name,
                error_text());
  }
  for (size_t i = 0; i < t->typical_count; i++) {
    const kw_status status = add_shape(a, s, t->typical[i], device);
    const bool leaves_nothing = asked_for && a->count == before && i + 1 == t->typical_count;
    if (status && (status != KW_UNSUPPORTED || leaves_nothing)) return status;
    if (status)
      fprintf(stderr, "kwhet: skipping %s %s: %s\n", t->name, t->typical[i], error_text());
  }
  return KW_OK;
}

static bool is_same(const agenda_subject *a, const agenda_subject *b) {
  const gen_template *x = &a->template, *y = &b->template;
  return (x->files.kind == BUNDLE_BUILTIN) == (y->files.kind == BUNDLE_BUILTIN) &&
         !strcmp(gen_template_edition(x).hex, gen_template_edition(y).hex) &&
         a->data.verifying == b->data.verifying;
}

// A template that is named in two ways is tuned once.
static kw_status load(agenda *a, const context *c, const char *kernel, agenda_subject **out) {
  agenda_subject *s = must_alloc(1, sizeof *s);
  APPEND(a->subjects, a->subject_count, s);
  TRY(context_load(c, kernel, &s->template, &s->data));
  size_t first = 0;
  while (!is_same(a->subjects[first], s)) first++;
  *out = a->subjects[first];
  return KW_OK;
}

static kw_status add_given(agenda *a, agenda_subject *s, const context *c,
                           const invocation *given) {
  text shape = {0};
  kw_status status = supplies_from_options(&s->data, &s->template, &c->device, given, &shape);
  if (!status) status = add_shape(a, s, text_string(&shape), &c->device);
  text_free(&shape);
  return status;
}

static kw_status add_kernel(agenda *a, const context *c, const invocation *given,
                            const char *kernel) {
  agenda_subject *s;
  TRY(load(a, c, kernel, &s));
  if (option_text(given, "--in")) return add_given(a, s, c, given);
  if (!option_text(given, "--shape"))
    return add_typical(a, s, &c->device, given->operand_count > 0);
  const char *shape;
  for (size_t i = 0; (shape = option_nth(given, "--shape", i)); i++)
    TRY(add_shape(a, s, shape, &c->device));
  return KW_OK;
}

// Whether the kernel of a line is one that the command names, however either spells it.
static bool is_wanted(const listed_shape *line, const invocation *given) {
  bool wanted = given->operand_count == 0;
  for (size_t i = 0; i < given->operand_count && !wanted; i++) {
    const char *names[] = {given->operands[i], line->kernel};
    char *paths[2];
    for (size_t j = 0; j < 2; j++) {
      paths[j] = catalog_is_path(names[j]) ? realpath(names[j], NULL) : NULL;
      if (paths[j]) names[j] = paths[j];
      if (catalog_forced_builtin(names[j])) names[j] = catalog_forced_builtin(names[j]);
    }
    wanted = !strcmp(names[0], names[1]);
    free(paths[0]);
    free(paths[1]);
  }
  return wanted;
}

// Adds the lines of the first one's kernel, and takes their kernel away. An application can plan a
// shape that leaves no room for verifying it.
static kw_status add_lines(agenda *a, const context *c, listed_shape *first,
                           const listed_shape *end) {
  const char *kernel = first->kernel;
  agenda_subject *s = NULL;
  for (listed_shape *line = first; line < end; line++) {
    if (!line->kernel || strcmp(line->kernel, kernel) != 0) continue;
    line->kernel = NULL;
    kw_status status = s ? KW_OK : load(a, c, kernel, &s);
    if (!status) status = add_shape(a, s, line->shape, &c->device);
    if (status) error_set("%s:%zu: %s", line->file, line->line, error_text());
    if (status && status != KW_UNSUPPORTED) return status;
    if (status) fprintf(stderr, "kwhet: skipping %s\n", error_text());
  }
  return KW_OK;
}

static kw_status add_listed(agenda *a, const context *c, const invocation *given) {
  if (option_text(given, "--shape"))
    return FAIL(KW_INVALID, "--shape and --shapes-from cannot go together");
  shape_list list = {0};
  kw_status status = KW_OK;
  const char *path;
  for (size_t i = 0; !status && (path = option_nth(given, "--shapes-from", i)); i++)
    status = shape_list_read(&list, path);
  for (listed_shape *line = list.all; !status && line < list.all + list.count; line++) {
    if (line->kernel && is_wanted(line, given))
      status = add_lines(a, c, line, list.all + list.count);
  }
  shape_list_free(&list);
  if (status || a->count) return status;
  return FAIL(KW_INVALID, "%s has no shape to tune%s", option_text(given, "--shapes-from"),
              given->operand_count ? " for the kernels given" : "");
}

kw_status agenda_make(agenda *a, const context *c, const invocation *given) {
  if (option_text(given, "--in") &&
      (given->operand_count != 1 || option_text(given, "--shapes-from")))
    return FAIL(KW_INVALID, "--in needs one kernel, and no --shapes-from");
  if (option_text(given, "--shapes-from")) return add_listed(a, c, given);
  if (!given->operand_count && option_text(given, "--shape"))
    return FAIL(KW_INVALID, "--shape needs a kernel");
  arena memory = {0};
  const char **kernels = given->operands;
  size_t count = given->operand_count;
  context seen = *c;
  if (count == 0) seen.database = NULL;
  kw_status status = count ? KW_OK : catalog_names(NULL, &memory, &kernels, &count);
  for (size_t i = 0; !status && i < count; i++) status = add_kernel(a, &seen, given, kernels[i]);
  arena_free(&memory);
  return status;
}

void agenda_free(agenda *a) {
  for (size_t i = 0; i < a->count; i++) gen_problem_free(&a->items[i].problem);
  for (size_t i = 0; i < a->subject_count; i++) {
    gen_template_close(&a->subjects[i]->template);
    text_free(&a->subjects[i]->data.files.bytes);
    free(a->subjects[i]);
  }
  free(a->items);
  free((void *)a->subjects);
}
