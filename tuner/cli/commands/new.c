// kwhet new
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/path.h"
#include "base/resources.h"
#include "runtime/catalog.h"
#include "tuner/cli/context.h"
#include "tuner/cli/table.h"
#include "tuner/formats/json.h"
#include "tuner/formats/kernels/outline.h"
#include "tuner/formats/stream.h"

typedef struct {
  const char *folder, *name, *path;  // of the template
  const char *copy;                  // the kernel's path, if it has to be copied into that folder
  text file;                         // the kernel's, from that folder
  text content, kernel_content;
  outline outline;
} draft;

static kw_status take_name(draft *d, const char *given) {
  const char *name = path_name(given);
  d->folder = must_format("%.*s", (int)(name - given), given);
  d->name =
      must_format("%.*s", (int)(strlen(name) - (catalog_is_path(name) ? strlen(".lua") : 0)), name);
  d->path = must_format("%s%s.lua", d->folder, d->name);
  bool is_fit = *d->name && *name != '-';
  for (const char *at = d->name; *at; at++)
    is_fit &= isalnum((unsigned char)*at) || strchr("_-", *at);
  return is_fit ? KW_OK
                : FAIL(KW_INVALID, "a name has only letters, digits, '_' and '-', but this is '%s'",
                       d->name);
}

// A template reads only files in or below its folder.
static kw_status place_kernel(draft *d, const char *from) {
  if (path_add_within(*d->folder ? d->folder : ".", from, &d->file)) return KW_OK;
  text_add(&d->file, path_name(from));
  d->copy = must_format("%s%s", d->folder, d->file.data);
  return text_file_read(from, 4 << 20, &d->kernel_content);
}

static kw_status create(const char *path, const text *content) {
  FILE *file = fopen(path, "wx");
  if (!file && errno == EEXIST) return FAIL(KW_SYSTEM, "%s exists, and is left as it is", path);
  const bool written = file && fputs(text_string(content), file) >= 0;
  if (file && !fclose(file) && written) return KW_OK;
  error_set("cannot write %s: %s", path, strerror(errno));
  if (file) remove(path);
  return KW_SYSTEM;
}

static void print(const draft *d, bool json) {
  size_t guesses = 0;
  for (const char *at = strchr(d->content.data, '\n'); (at = strstr(at + 1, "GUESS"));) guesses++;
  if (json) {
    json_print(json_pack("{so so so sI}", "template", json_text(d->path), "kernel",
                         json_text(d->outline.kernel), "copied", json_text(d->copy), "guesses",
                         (json_int_t)guesses));
    return;
  }
  if (d->copy)
    print_safely(must_format(
        "Copied the kernel to %s, since a template reads only its own folder.\n", d->copy));
  print_safely(must_format("Wrote %s.", d->path));
  if (guesses) printf(" Read its %zu lines marked GUESS.", guesses);
  print_safely(must_format(" Then:\n  kwhet check %s\n  kwhet tune %s\n", d->path, d->path));
}

static kw_status make(draft *d, const invocation *given) {
  const char *from = option_text(given, "--from"), *kernel = option_text(given, "--kernel");
  if (kernel && !from) return FAIL(KW_INVALID, "--kernel needs --from");
  TRY(take_name(d, given->operands[0]));
  if (from) {
    TRY(outline_read(&d->outline, from, kernel, d->name));
    TRY(place_kernel(d, from));
    outline_write(&d->outline, d->name, d->file.data, &d->content);
  } else {
    resource_parts parts = {0};
    text_add(resource_part(&parts, "NAME"), d->name);
    resource_fill("cli/commands/small.lua.in", &parts, &d->content);
  }
  TRY(create(d->path, &d->content));
  const kw_status status = d->copy ? create(d->copy, &d->kernel_content) : KW_OK;
  if (status) remove(d->path);
  if (!status) print(d, option_text(given, "--json") != NULL);
  return status;
}

static kw_status run(context *c, const invocation *given) {
  (void)c;
  draft *d = must_alloc(1, sizeof *d);
  const kw_status status = make(d, given);
  text_free(&d->file);
  text_free(&d->content);
  text_free(&d->kernel_content);
  outline_free(&d->outline);
  free(d);
  return status;
}

static const option options[] = {
    {"--from", "FILE", "a plain OpenCL file whose kernel it is to tune", false},
    {"--kernel", "NAME", "which, if the file has several", false},
    {0},
};

const command new_command = {"new", "NAME", "Write a template, NAME.lua", 1, 1, options, run};
