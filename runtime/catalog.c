#include "runtime/catalog.h"

#include <stdio.h>
#include <string.h>

#include "base/os/strings.h"
#include "base/suggest.h"

enum { MOST_BUILTINS = 64 };

static const char builtin_prefix[] = "builtin:";

bool catalog_is_path(const char *kernel) {
  const size_t length = strlen(kernel);
  return length >= 4 && !strcasecmp(kernel + length - 4, ".lua");
}

const char *catalog_forced_builtin(const char *kernel) {
  const size_t length = strlen(builtin_prefix);
  return strncmp(kernel, builtin_prefix, length) ? NULL : kernel + length;
}

static const char *with_prefix(const char *name, arena *memory) {
  const size_t size = sizeof builtin_prefix + strlen(name);
  char *full = arena_alloc(memory, size, 1);
  if (full) snprintf(full, size, "%s%s", builtin_prefix, name);
  return full ? full : name;
}

kw_status catalog_names(db *d, arena *memory, const char ***names, size_t *count) {
  const char **stored = NULL;
  size_t stored_count = 0;
  if (d) TRY(db_template_names(d, memory, &stored, &stored_count));
  const char **all = arena_alloc(memory, stored_count + MOST_BUILTINS, sizeof *all);
  if (!all) return FAIL_MEMORY();
  *names = all;
  *count = stored_count + bundle_builtin_names(memory, all + stored_count, MOST_BUILTINS);
  for (size_t i = 0; i < stored_count; i++) {
    all[i] = stored[i];
    for (size_t j = stored_count; j < *count; j++) {
      if (!strcmp(all[j], stored[i])) all[j] = with_prefix(all[j], memory);
    }
  }
  return memory->failed ? FAIL_MEMORY() : KW_OK;
}

static kw_status refuse_unknown(const char *name, db *d) {
  arena memory = {0};
  const char **names = NULL;
  size_t count = 0;
  const kw_status status = catalog_names(d, &memory, &names, &count);
  if (!status) error_set_unknown("kernel", name, names, count);
  const char *ending = strrchr(name, '.');
  if (!status && ending && !strcmp(ending, ".cl")) {
    error_set("%s is no template; `kwhet new NAME --from %s` writes one for it", name, name);
  } else if (!status && strpbrk(name, "./")) {
    error_set("%s. A template's path ends in .lua", error_text());
  }
  arena_free(&memory);
  return status ? status : KW_UNKNOWN_KERNEL;
}

static kw_status open_by_name(const char *name, db *d, bundle *files) {
  arena memory = {0};
  db_template stored = {0};
  kw_status status = d ? db_find_template(d, name, &memory, &stored) : KW_OK;
  if (!status) {
    status = stored.count ? bundle_open_files(files, "", stored.files, stored.count)
                          : bundle_open_builtin(files, name);
  }
  arena_free(&memory);
  return status == KW_UNKNOWN_KERNEL ? refuse_unknown(name, d) : status;
}

kw_status catalog_load_files(gen_template *t, const device_info *device) {
  text json = {0};
  device_json(device, &json);
  const kw_status status = json.failed ? FAIL_MEMORY() : gen_template_load(t, json.data);
  text_free(&json);
  return status;
}

static bool is_kernel_file(const named_text *file) {
  return !bundle_is_derived(file) && !catalog_is_path(file->name);
}

static bool has_same_kernels(const bundle *files, const db_template *stored) {
  for (const named_text *file = stored->files; file < stored->files + stored->count; file++) {
    const char *own = bundle_find(files, file->name);
    if (is_kernel_file(file) && (!own || strcmp(own, file->content) != 0)) return false;
  }
  return true;
}

// A tree's name comes from its source, so one of another source does no harm. But the command would
// store it again, and so keep it for ever.
static kw_status adopt_trees(db *d, const device_info *device, gen_template *t) {
  arena memory = {0};
  db_template stored = {0};
  bundle *files = &t->files;
  kw_status status = db_find_template(d, t->name, &memory, &stored);
  const bool adopts = !status && (!files->read_tree || has_same_kernels(files, &stored));
  const size_t before = files->count;
  for (size_t i = 0; adopts && !status && i < stored.count; i++) {
    const named_text *file = &stored.files[i];
    if (bundle_is_derived(file) && !bundle_find(files, file->name))
      status = bundle_put_derived(files, file->name, file->content);
  }
  arena_free(&memory);
  if (status == KW_MEMORY) return status;
  if (!files->lacks_tree || files->count == before) return KW_OK;
  gen_template_unload(t);
  return catalog_load_files(t, device);
}

kw_status catalog_load(const char *kernel, db *d, const device_info *device, gen_template *out) {
  const char *builtin = catalog_forced_builtin(kernel);
  if (builtin) {
    TRY(open_by_name(builtin, NULL, &out->files));
  } else if (catalog_is_path(kernel)) {
    TRY(bundle_open_path(&out->files, kernel));
  } else {
    TRY(open_by_name(kernel, d, &out->files));
  }
  TRY(catalog_load_files(out, device));
  return d && out->files.wants_trees && out->files.kind == BUNDLE_FOLDER
             ? adopt_trees(d, device, out)
             : KW_OK;
}

db_problem catalog_key(const gen_template *t, const gen_problem *problem,
                       const device_info *device) {
  return (db_problem){
      .device_id = device->id.hex,
      .device = device->name,
      .driver = device->driver,
      .kernel = t->name,
      .builtin = t->files.kind == BUNDLE_BUILTIN,
      .shape = problem->shape,
      .shape_json = problem->shape_json,
  };
}
