// The work is done in Lua, by the rewriter's analyses. This writes the script that calls them.
#include "tuner/cli/draft.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/path.h"
#include "generator/template.h"
#include "tuner/cli/devices.h"
#include "tuner/formats/kernels/script.h"
#include "tuner/formats/stream.h"

enum { MOST_KERNEL_BYTES = 4 << 20, STRINGS_EACH = 3 };

// A template's relative paths start at its own folder.
static void add_include(const char *folder, const char *include, text *options) {
  text path = {0};
  if (*folder && !path_add_within(folder, include, &path)) path_add_absolute(include, &path);
  const char *shown = path.length ? path.data : include;
  text_printf(options, strchr(shown, ' ') ? "%s-I \"%s\"" : "%s-I %s", options->length ? " " : "",
              shown);
  text_free(&path);
}

static void add_field(text *script, const char *name, const char *value) {
  if (!value) return;
  text_printf(script, "%s = ", name);
  text_add_lua(script, value);
  text_add(script, ", ");
}

static bool holds(const char *path, const text *content) {
  text found = {0};
  const bool is_same = !text_file_read(path, MOST_KERNEL_BYTES, &found) &&
                       !strcmp(text_string(&found), text_string(content));
  text_free(&found);
  return is_same;
}

// A template reads only files in or below its folder. A copy finds its headers where they are.
static kw_status place_kernel(drafts *d, const char *from, const char *folder, text *file,
                              text *options) {
  TRY(text_file_read(from, MOST_KERNEL_BYTES, &d->copied));
  if (path_add_within(*folder ? folder : ".", from, file)) return KW_OK;
  text_add(file, path_name(from));
  const char *copy = must_format("%s%s", folder, file->data);
  if (!holds(copy, &d->copied)) d->copy = copy;
  if (strstr(text_string(&d->copied), "include"))
    add_include(folder, must_format("%.*s.", (int)(path_name(from) - from), from), options);
  return KW_OK;
}

static void write_script(const invocation *given, const char *name, const char *file,
                         const char *options, text *script) {
  const char *define;
  text_add(script, "return require 'kwhet.rewriter.draft' { ");
  add_field(script, "name", name);
  add_field(script, "from", option_text(given, "--from"));
  add_field(script, "kernel", option_text(given, "--kernel"));
  add_field(script, "all", option_text(given, "--all"));
  add_field(script, "path", file);
  add_field(script, "options", options);
  text_add(script, "file = file(");
  text_add_lua(script, file);
  text_add(script, ", { plain = true }), defines = { ");
  for (size_t i = 0; (define = option_nth(given, "-D", i)); i++) {
    text_add_lua(script, define);
    text_add(script, ", ");
  }
  text_add(script, "} }\n");
}

// A template can be written on a machine without a device.
static kw_status describe_device(const invocation *given, text *json) {
  device_info device;
  size_t index;
  const char *wanted = option_text(given, "--device");
  const kw_status status = devices_choose(wanted, &device, &index);
  if (status && wanted) return status;
  device_json(status ? &(device_info){.has_f64 = true, .has_images = true} : &device, json);
  return KW_OK;
}

static kw_status run_script(drafts *d, const invocation *given, const char *folder,
                            const named_text files[2]) {
  gen_strings result = {0};
  text device = {0};
  kw_status status = describe_device(given, &device);
  if (!status)
    status = kernel_script_run(folder, files, d->copy ? 2 : 1, text_string(&device), &result);
  const size_t count = status ? 0 : result.count / STRINGS_EACH;
  d->memory = result.memory;
  d->count = count;
  d->all = must_alloc_in(&d->memory, count, sizeof *d->all);
  for (size_t i = 0; i < count; i++) {
    const char **own = result.all + STRINGS_EACH * i;
    d->all[i] = (drafted_template){own[0], own[1], own[2]};
  }
  text_free(&device);
  return status;
}

kw_status drafts_make(drafts *d, const invocation *given, const char *folder, const char *name) {
  text file = {0}, options = {0}, script = {0};
  const char *include;
  kw_status status = place_kernel(d, option_text(given, "--from"), folder, &file, &options);
  for (size_t i = 0; (include = option_nth(given, "-I", i)); i++)
    add_include(folder, include, &options);
  write_script(given, name, text_string(&file), text_string(&options), &script);
  const named_text files[] = {{must_format("%s.lua", name), text_string(&script)},
                              {text_string(&file), text_string(&d->copied)}};
  if (!status) status = run_script(d, given, folder, files);
  text_free(&file);
  text_free(&options);
  text_free(&script);
  return status;
}

void drafts_free(drafts *d) {
  text_free(&d->copied);
  arena_free(&d->memory);
}
