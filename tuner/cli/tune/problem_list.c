#include "tuner/cli/tune/problem_list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/path.h"
#include "runtime/catalog.h"
#include "tuner/cli/given_data.h"
#include "tuner/engine/range.h"
#include "tuner/formats/shape_list.h"
#include "tuner/formats/t1/t1.h"

static kw_status add_problem(problem_list *list, loaded_template *s, const char *shape,
                             const device_info *device, const shape_range *range) {
  tune_problem item;
  TRY(tune_problem_create(&s->template, &s->data, shape, device, &item));
  item.range = range;
  const uint64_t key = hash_string((uintptr_t)s, item.at.shape);
  if (index_get(&list->listed, key, NULL)) {
    gen_problem_free(&item.at);
  } else {
    index_put(&list->listed, key, list->count);
    APPEND(list->problems, list->count, item);
  }
  return KW_OK;
}

static kw_status add_shape(problem_list *list, loaded_template *s, const char *shape,
                           const device_info *device) {
  if (!is_range(shape)) return add_problem(list, s, shape, device, NULL);
  shape_range *range = must_alloc_in(&list->memory, 1, sizeof *range);
  const tune_problem like = {.template = &s->template, .data = &s->data};
  TRY(range_create(&like, shape + strspn(shape, " \t"), device,
                   list->seconds / (double)list->asked_for, &list->memory, range));
  if (range->is_cut) {
    fprintf(stderr, "kwhet: warning: the largest shapes of %s cannot be tuned on %s\n", range->text,
            device->name);
  }
  for (size_t i = 0; i < range->searched; i++)
    TRY(add_problem(list, s, range->shapes[i], device, range));
  return KW_OK;
}

// Skips typical shapes that the device cannot run, but fails if a kernel asked for has none left.
static kw_status add_typical(problem_list *list, loaded_template *s, const device_info *device,
                             bool asked_for) {
  const gen_template *t = &s->template;
  const size_t before = list->count;
  if (t->key_count == 0) return add_shape(list, s, "", device);
  if (t->typical_count == 0 && add_shape(list, s, "", device)) {
    return FAIL(KW_BAD_SHAPE, "%s has no typical shapes, so give --shape: %s", t->name,
                error_text());
  }
  for (size_t i = 0; i < t->typical_count; i++) {
    const kw_status status = add_shape(list, s, t->typical[i], device);
    const bool leaves_nothing = asked_for && list->count == before && i + 1 == t->typical_count;
    if (status && (status != KW_UNSUPPORTED || leaves_nothing)) return status;
    if (status)
      fprintf(stderr, "kwhet: skipping %s %s: %s\n", t->name, t->typical[i], error_text());
  }
  return KW_OK;
}

static bool is_same(const loaded_template *a, const loaded_template *b) {
  const gen_template *x = &a->template, *y = &b->template;
  return (x->files.kind == BUNDLE_BUILTIN) == (y->files.kind == BUNDLE_BUILTIN) &&
         !strcmp(x->edition.hex, y->edition.hex) && a->data.verifying == b->data.verifying;
}

static bool is_builtin_name(const char *name) {
  bundle files = {0};
  const bool exists = bundle_open_builtin(&files, name) == KW_OK;
  bundle_close(&files);
  return exists;
}

static bool is_listed_name(const problem_list *list, const char *name) {
  for (size_t i = 0; i + 1 < list->template_count; i++) {
    const gen_template *other = &list->templates[i]->template;
    if (other->files.kind != BUNDLE_BUILTIN && !strcmp(other->name, name)) return true;
  }
  return false;
}

static bool is_stored_from_elsewhere(const context *c, const gen_template *t) {
  arena memory = {0};
  db_template stored;
  const bool differs = c->database && !db_find_template(c->database, t->name, &memory, &stored) &&
                       stored.count && strcmp(stored.files->name, t->files.files[0].name) != 0;
  arena_free(&memory);
  return differs;
}

// A template is stored under its name, and then means that name to every application.
static void warn_of_name(const problem_list *list, const context *c, const char *path,
                         const gen_template *t, bool is_apart) {
  if (!t1_is_path(path) && (is_listed_name(list, t->name) || is_stored_from_elsewhere(c, t)))
    fprintf(stderr, "kwhet: warning: %s displaces another file's template '%s'\n", path, t->name);
  if (is_apart) {
    fprintf(stderr,
            "kwhet: warning: another file has the KernelName of %s, which is therefore stored as "
            "'%s'\n",
            path, t->name);
  }
  if (is_builtin_name(t->name)) {
    fprintf(stderr,
            "kwhet: warning: in this database, %s displaces the built-in '%s', which is then "
            "builtin:%s\n",
            path, t->name, t->name);
  }
}

// A template that is named in two ways is tuned once.
static kw_status load(problem_list *list, const context *c, const char *kernel,
                      loaded_template **out) {
  loaded_template *s = must_alloc(1, sizeof *s);
  const gen_template **others = must_alloc(list->template_count, sizeof(gen_template *));
  for (size_t i = 0; i < list->template_count; i++) others[i] = &list->templates[i]->template;
  t1_naming naming = {others, list->template_count, false};
  APPEND(list->templates, list->template_count, s);
  const kw_status status = context_load_beside(c, kernel, &naming, &s->template, &s->data);
  free((void *)others);
  TRY(status);
  size_t first = 0;
  while (!is_same(list->templates[first], s)) first++;
  *out = list->templates[first];
  if (*out == s && s->template.files.kind == BUNDLE_FOLDER)
    warn_of_name(list, c, kernel, &s->template, naming.is_apart);
  return KW_OK;
}

static kw_status add_given(problem_list *list, loaded_template *s, const context *c,
                           const invocation *given) {
  TRY(given_user_data(c, given, &s->template, &s->data));
  return add_shape(list, s, s->data.shape, &c->device);
}

static kw_status add_kernel(problem_list *list, const context *c, const invocation *given,
                            const char *kernel) {
  loaded_template *s;
  TRY(load(list, c, kernel, &s));
  if (option_text(given, "--in")) return add_given(list, s, c, given);
  if (!option_text(given, "--shape"))
    return add_typical(list, s, &c->device, given->operand_count > 0);
  const char *shape;
  list->asked_for = 0;
  while (option_nth(given, "--shape", list->asked_for)) list->asked_for++;
  list->asked_for *= given->operand_count;
  for (size_t i = 0; (shape = option_nth(given, "--shape", i)); i++)
    TRY(add_shape(list, s, shape, &c->device));
  return KW_OK;
}

// Whether two names, paths or "builtin:" names mean the same kernel.
static bool is_same_kernel(const char *a, const char *b) {
  if (catalog_is_path(a) && catalog_is_path(b)) return path_is_same(a, b);
  const char *x = catalog_forced_builtin(a), *y = catalog_forced_builtin(b);
  return !strcmp(x ? x : a, y ? y : b);
}

static bool is_wanted(const listed_shape *line, const invocation *given) {
  bool wanted = given->operand_count == 0;
  for (size_t i = 0; i < given->operand_count && !wanted; i++) {
    wanted = is_same_kernel(given->operands[i], line->kernel);
  }
  return wanted;
}

// Adds every line that has the first one's kernel, and marks each by clearing its kernel. A shape
// that does not fit is skipped: an application can run one that leaves no room for verifying it.
static kw_status add_lines(problem_list *list, const context *c, listed_shape *first,
                           const listed_shape *end) {
  const char *kernel = first->kernel;
  loaded_template *s = NULL;
  for (listed_shape *line = first; line < end; line++) {
    if (!line->kernel || strcmp(line->kernel, kernel) != 0) continue;
    line->kernel = NULL;
    kw_status status = s ? KW_OK : load(list, c, kernel, &s);
    if (!status) status = add_shape(list, s, line->shape, &c->device);
    if (status) error_set("%s:%zu: %s", line->file, line->line, error_text());
    if (status && status != KW_UNSUPPORTED) return status;
    if (status) fprintf(stderr, "kwhet: skipping %s\n", error_text());
  }
  return KW_OK;
}

static kw_status add_listed(problem_list *list, const context *c, const invocation *given) {
  if (option_text(given, "--shape"))
    return FAIL(KW_INVALID, "--shape and --shapes-from cannot go together");
  shape_list lines = {0};
  kw_status status = KW_OK;
  const char *path;
  for (size_t i = 0; !status && (path = option_nth(given, "--shapes-from", i)); i++)
    status = shape_list_read(&lines, path);
  for (size_t i = 0; !status && i < lines.count; i++)
    list->asked_for += is_wanted(&lines.all[i], given);
  for (listed_shape *line = lines.all; !status && line < lines.all + lines.count; line++) {
    if (line->kernel && is_wanted(line, given))
      status = add_lines(list, c, line, lines.all + lines.count);
  }
  shape_list_free(&lines);
  if (status || list->count) return status;
  return FAIL(KW_INVALID, "%s has no shape to tune%s", option_text(given, "--shapes-from"),
              given->operand_count ? " for the kernels given" : "");
}

kw_status problem_list_make(problem_list *list, const context *c, const invocation *given) {
  if (option_text(given, "--in") &&
      (given->operand_count != 1 || option_text(given, "--shapes-from")))
    return FAIL(KW_INVALID, "--in needs one kernel, and no --shapes-from");
  if (option_text(given, "--shapes-from")) return add_listed(list, c, given);
  if (!given->operand_count && option_text(given, "--shape"))
    return FAIL(KW_INVALID, "--shape needs a kernel");
  arena memory = {0};
  const char **kernels = given->operands;
  size_t count = given->operand_count;
  context seen = *c;
  if (count == 0) seen.database = NULL;
  kw_status status = count ? KW_OK : catalog_names(NULL, &memory, &kernels, &count);
  for (size_t i = 0; !status && i < count; i++) status = add_kernel(list, &seen, given, kernels[i]);
  arena_free(&memory);
  return status;
}

void problem_list_free(problem_list *list) {
  for (size_t i = 0; i < list->count; i++) gen_problem_free(&list->problems[i].at);
  for (size_t i = 0; i < list->template_count; i++) {
    gen_template_close(&list->templates[i]->template);
    arena_free(&list->templates[i]->data.memory);
    free(list->templates[i]);
  }
  free(list->problems);
  index_free(&list->listed);
  arena_free(&list->memory);
  free((void *)list->templates);
}
