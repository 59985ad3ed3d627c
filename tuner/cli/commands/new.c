// kwhet new
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/path.h"
#include "base/resources.h"
#include "runtime/catalog.h"
#include "tuner/cli/options.h"
#include "tuner/cli/table.h"
#include "tuner/formats/json.h"
#include "tuner/formats/kernels/outline.h"
#include "tuner/formats/stream.h"

typedef struct {
  text folder, name, path;  // of the template
  text file;                // the kernel's, from that folder
  text copy;                // its path, if it has to be copied there
  text content, kernel_content;
  outline outline;
} draft;

static kw_status take_name(draft *d, const char *given) {
  const char *name = path_name(given);
  text_add_bytes(&d->folder, given, (size_t)(name - given));
  text_add_bytes(&d->name, name, strlen(name) - (catalog_is_path(name) ? strlen(".lua") : 0));
  text_printf(&d->path, "%s%s.lua", d->folder.data, d->name.data);
  bool is_fit = d->name.length > 0 && *name != '-';
  for (const char *at = d->name.data; *at; at++)
    is_fit &= isalnum((unsigned char)*at) || strchr("_-", *at);
  return is_fit ? KW_OK
                : FAIL(KW_INVALID, "a name has only letters, digits, '_' and '-', but this is '%s'",
                       d->name.data);
}

// A template reads only files in or below its folder.
static kw_status place_kernel(draft *d, const char *from) {
  if (path_add_within(d->folder.length ? d->folder.data : ".", from, &d->file)) return KW_OK;
  text_add(&d->file, path_name(from));
  text_printf(&d->copy, "%s%s", d->folder.data, d->file.data);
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
    json_print(json_pack("{so so so sI}", "template", json_text(d->path.data), "kernel",
                         json_text(d->outline.kernel), "copied", json_text(d->copy.data), "guesses",
                         (json_int_t)guesses));
    return;
  }
  text lines = {0};
  if (d->copy.length)
    text_printf(&lines, "Copied the kernel to %s, since a template reads only its own folder.\n",
                d->copy.data);
  text_printf(&lines, "Wrote %s.", d->path.data);
  if (guesses) text_printf(&lines, " Read its %zu lines marked GUESS.", guesses);
  text_printf(&lines, " Then:\n  kwhet check %s\n  kwhet tune %s\n", d->path.data, d->path.data);
  print_safely(text_string(&lines));
  text_free(&lines);
}

static kw_status make(draft *d, const invocation *given) {
  const char *from = option_text(given, "--from"), *kernel = option_text(given, "--kernel");
  if (kernel && !from) return FAIL(KW_INVALID, "--kernel needs --from");
  TRY(take_name(d, given->operands[0]));
  if (from) {
    TRY(outline_read(&d->outline, from, kernel, d->name.data));
    TRY(place_kernel(d, from));
    outline_write(&d->outline, d->name.data, d->file.data, &d->content);
  } else {
    resource_fill("cli/commands/small.lua.in", &(named_text){"NAME", d->name.data}, 1, &d->content);
  }
  TRY(create(d->path.data, &d->content));
  const kw_status status = d->copy.length ? create(d->copy.data, &d->kernel_content) : KW_OK;
  if (status) remove(d->path.data);
  if (!status) print(d, option_text(given, "--json") != NULL);
  return status;
}

static kw_status run(const invocation *given) {
  draft *d = must_alloc(1, sizeof *d);
  const kw_status status = make(d, given);
  text *const texts[] = {&d->folder, &d->name,    &d->path,          &d->file,
                         &d->copy,   &d->content, &d->kernel_content};
  for (size_t i = 0; i < COUNT_OF(texts); i++) text_free(texts[i]);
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
