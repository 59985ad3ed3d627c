// kwhet new
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "base/resources.h"
#include "runtime/catalog.h"
#include "tuner/cli/context.h"
#include "tuner/cli/draft.h"
#include "tuner/cli/table.h"
#include "tuner/formats/json.h"

static kw_status take_name(const char *given, const char **folder, const char **name) {
  const char *last = path_name(given);
  *folder = must_format("%.*s", (int)(last - given), given);
  *name =
      must_format("%.*s", (int)(strlen(last) - (catalog_is_path(last) ? strlen(".lua") : 0)), last);
  bool is_fit = **name && *last != '-';
  for (const char *at = *name; *at; at++)
    is_fit &= isalnum((unsigned char)*at) || strchr("_-", *at);
  return is_fit ? KW_OK
                : FAIL(KW_INVALID, "a name has only letters, digits, '_' and '-', but this is '%s'",
                       *name);
}

static kw_status create(const char *path, const char *content) {
  FILE *file = file_open_stream(path, "wx");
  if (!file && errno == EEXIST) return FAIL(KW_SYSTEM, "%s exists, and is left as it is", path);
  const bool written = file && fputs(content, file) >= 0;
  if (file && !fclose(file) && written) return KW_OK;
  error_set("cannot write %s: %s", path, strerror(errno));
  if (file) file_remove(path);
  return KW_SYSTEM;
}

static const char *path_of(const char *folder, const drafted_template *t) {
  return must_format("%s%s.lua", folder, t->name);
}

// Either all files are written, or none.
static kw_status create_all(const drafts *d, const char *folder) {
  kw_status status = KW_OK;
  size_t made = 0;
  while (made < d->count &&
         !(status = create(path_of(folder, &d->all[made]), d->all[made].content)))
    made++;
  if (!status && d->copy) status = create(d->copy, text_string(&d->copied));
  while (status && made > 0) file_remove(path_of(folder, &d->all[--made]));
  return status;
}

static size_t count_guesses(const drafted_template *t) {
  size_t count = 0;
  for (const char *at = t->content; (at = strstr(at + 1, "-- GUESS"));) count++;
  return count;
}

static json_t *template_json(const drafts *d, const char *folder, const drafted_template *t) {
  return json_pack("{so so so sI}", "template", json_text(path_of(folder, t)), "kernel",
                   json_text(t->kernel), "copied", json_text(d->copy), "guesses",
                   (json_int_t)count_guesses(t));
}

static void print_json(const drafts *d, const char *folder) {
  json_t *first = template_json(d, folder, d->all), *all = json_array();
  for (size_t i = 0; i < d->count; i++)
    json_array_append_new(all, template_json(d, folder, &d->all[i]));
  json_object_set_new(first, "templates", all);
  json_print(first);
}

static void print(const drafts *d, const char *folder) {
  if (d->copy)
    print_safely(must_format(
        "Copied the kernel to %s, since a template reads only its own folder.\n", d->copy));
  for (const drafted_template *t = d->all; t < d->all + d->count; t++) {
    const char *path = path_of(folder, t);
    const size_t guesses = count_guesses(t);
    print_safely(must_format("Wrote %s.", path));
    if (guesses) printf(" Read its %zu line%s marked GUESS.", guesses, guesses > 1 ? "s" : "");
    print_safely(must_format(" Then:\n  kwhet check %s\n  kwhet tune %s\n", path, path));
  }
  if (d->all->kernel) puts("A built-in may already do the job: see `kwhet list`.");
}

static void draft_small(drafts *d, const char *name) {
  resource_parts parts = {0};
  text content = {0};
  text_add(resource_part(&parts, "NAME"), name);
  resource_fill("cli/commands/small.lua.in", &parts, &content);
  d->all = must_alloc_in(&d->memory, d->count = 1, sizeof *d->all);
  *d->all = (drafted_template){NULL, name, must_keep_text(&d->memory, &content)};
}

static kw_status make(drafts *d, const invocation *given) {
  static const char *const for_kernels[] = {"--kernel", "--all", "-D", "-I"};
  const char *folder, *name, *from = option_text(given, "--from");
  for (size_t i = 0; !from && i < COUNT_OF(for_kernels); i++) {
    if (option_text(given, for_kernels[i]))
      return FAIL(KW_INVALID, "%s needs --from", for_kernels[i]);
  }
  if (option_text(given, "--kernel") && option_text(given, "--all"))
    return FAIL(KW_INVALID, "--kernel contradicts --all");
  TRY(take_name(given->operands[0], &folder, &name));
  if (from) TRY(drafts_make(d, given, folder, name));
  if (!from) draft_small(d, name);
  TRY(create_all(d, folder));
  (option_text(given, "--json") ? print_json : print)(d, folder);
  return KW_OK;
}

static kw_status run(context *c, const invocation *given) {
  (void)c;
  drafts d = {0};
  const kw_status status = make(&d, given);
  drafts_free(&d);
  return status;
}

static const option options[] = {
    {"--from", "FILE", "a plain OpenCL file whose kernel it is to make fast", false},
    {"--kernel", "NAME", "which, if the file has several", false},
    {"--all", NULL, "a template for each of them, called NAME_KERNEL.lua", false},
    {"-D", "NAME[=VALUE]", "a macro to build the file with; may repeat", true},
    {"-I", "FOLDER", "where its headers are; may repeat", true},
    {0},
};

const command new_command = {"new", "NAME", "Write a template, NAME.lua", 1, 1, options, run};
