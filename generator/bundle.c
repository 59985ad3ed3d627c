#include "generator/bundle.h"

#include <stdio.h>
#include <string.h>

#include "base/embedded.h"
#include "base/os/file.h"
#include "base/os/path.h"

enum { MOST_FILE_BYTES = 4 << 20, LONGEST_BUILTIN = 64 };

static const char builtin_root[] = "templates/";

bool bundle_is_derived(const named_text *file) {
  return !strncmp(file->name, BUNDLE_DERIVED, strlen(BUNDLE_DERIVED));
}

static kw_status add(bundle *b, const char *name, const char *content) {
  size_t own = !bundle_is_derived(&(named_text){name, content});
  for (size_t i = 0; i < b->count; i++) own += !bundle_is_derived(&b->files[i]);
  if (own > BUNDLE_MOST_OWN_FILES || b->count == BUNDLE_MOST_FILES)
    return FAIL(KW_TEMPLATE, "a template can have at most %d files", BUNDLE_MOST_OWN_FILES);
  const named_text file = {arena_string(&b->memory, name), arena_string(&b->memory, content)};
  if (!file.name || !file.content) return FAIL_MEMORY();
  b->files[b->count++] = file;
  return KW_OK;
}

static kw_status read_text(const text *path, text *content) {
  TRY(path->failed ? FAIL_MEMORY() : file_read(path->data, MOST_FILE_BYTES, content));
  if (strlen(text_string(content)) == content->length) return KW_OK;
  return FAIL(KW_TEMPLATE, "%s has zero bytes, as UTF-16 and binary files do; save it as UTF-8",
              path->data);
}

static kw_status add_from_disk(bundle *b, const char *name, const text *path) {
  text content = {0};
  const uint64_t stamp = file_inspect(text_string(path)).stamp;
  kw_status status = read_text(path, &content);
  if (!status) status = add(b, name, text_string(&content));
  text_free(&content);
  if (status) return status;
  b->origins[b->count - 1].path = arena_string(&b->memory, path->data);
  b->origins[b->count - 1].stamp = stamp;
  return b->memory.failed ? FAIL_MEMORY() : KW_OK;
}

static kw_status add_from_folder(bundle *b, const char *name) {
  if (!path_is_plain(name))
    return FAIL(KW_TEMPLATE, "'%s' must be a path in the template's folder, written with /", name);
  text path = {0};
  text_printf(&path, "%s%s", b->folder, name);
  const kw_status status = add_from_disk(b, name, &path);
  text_free(&path);
  return status;
}

const char *bundle_find(const bundle *b, const char *name) {
  for (size_t i = 0; i < b->count; i++) {
    if (!strcmp(b->files[i].name, name)) return b->files[i].content;
  }
  return NULL;
}

kw_status bundle_put_derived(bundle *b, const char *name, const char *content) {
  for (size_t i = 0; i < b->count; i++) {
    if (strcmp(b->files[i].name, name) != 0) continue;
    const char *copy = arena_string(&b->memory, content);
    if (copy) b->files[i].content = copy;
    return copy ? KW_OK : FAIL_MEMORY();
  }
  return b->count < BUNDLE_MOST_FILES ? add(b, name, content) : KW_OK;
}

static kw_status read_header(bundle *b, const char *name, const text *path, bool may_add,
                             text *content) {
  if (!may_add || b->kind != BUNDLE_FOLDER || b->count >= BUNDLE_MOST_OWN_FILES)
    return read_text(path, content);
  return add_from_disk(b, name, path);
}

// In the bundle, a header goes by its path, which is the name of any file in the folder too.
kw_status bundle_read_header(bundle *b, const char *path, bool may_add, text *content,
                             bool *is_kept) {
  text place = {0};
  text_printf(&place, "%s%s", path_is_absolute(path) ? "" : b->folder, path);
  if (!bundle_find(b, path) && file_inspect(text_string(&place)).kind == FILE_ABSENT) {
    text_free(&place);
    text_add(&place, path);
  }
  const kw_status status =
      bundle_find(b, path) ? KW_OK : read_header(b, path, &place, may_add, content);
  text_free(&place);
  *is_kept = bundle_find(b, path) != NULL;
  if (*is_kept) text_add(content, bundle_find(b, path));
  return content->failed ? FAIL_MEMORY() : status;
}

// A file that has gone is not an edit: the program may have changed its working folder.
bool bundle_is_outdated(const bundle *b) {
  for (size_t i = 0; i < b->count; i++) {
    const uint64_t stamp = b->origins[i].path ? file_inspect(b->origins[i].path).stamp : 0;
    if (stamp && stamp != b->origins[i].stamp) return true;
  }
  return false;
}

kw_status bundle_read(bundle *b, const char *name, bool may_add, const char **content) {
  *content = bundle_find(b, name);
  if (*content) return KW_OK;
  if (!may_add) {
    return FAIL(KW_TEMPLATE, "'%s' must be read while the template loads, not in a function", name);
  }
  if (b->kind == BUNDLE_FOLDER) {
    TRY(add_from_folder(b, name));
  } else {
    const char *found = b->kind == BUNDLE_BUILTIN ? embedded_find(b->folder, name) : NULL;
    if (!found) return FAIL(KW_UNKNOWN_KERNEL, "there is no file %s%s", b->folder, name);
    TRY(add(b, name, found));
  }
  *content = b->files[b->count - 1].content;
  return KW_OK;
}

kw_status bundle_open_path(bundle *b, const char *path) {
  const char *name = path_name(path), *content;
  char *folder = arena_string(&b->memory, path);
  if (!folder) return FAIL_MEMORY();
  folder[name - path] = '\0';
  path_use_slashes(folder);
  b->kind = BUNDLE_FOLDER;
  b->folder = folder;
  const kw_status status = bundle_read(b, name, true, &content);
  return status == KW_SYSTEM ? KW_UNKNOWN_KERNEL : status;
}

kw_status bundle_open_builtin(bundle *b, const char *name) {
  char folder[2 * LONGEST_BUILTIN], main[2 * LONGEST_BUILTIN];
  const char *content;
  snprintf(folder, sizeof folder, "%s%.*s/", builtin_root, LONGEST_BUILTIN, name);
  snprintf(main, sizeof main, "%.*s.lua", LONGEST_BUILTIN, name);
  b->kind = BUNDLE_BUILTIN;
  b->folder = arena_string(&b->memory, folder);
  return b->folder ? bundle_read(b, main, true, &content) : FAIL_MEMORY();
}

kw_status bundle_open_files(bundle *b, const char *folder, const named_text *files, size_t count) {
  if (count == 0) return FAIL(KW_TEMPLATE, "the template has no files");
  b->kind = BUNDLE_CLOSED;
  b->folder = arena_string(&b->memory, folder);
  if (!b->folder) return FAIL_MEMORY();
  for (size_t i = 0; i < count; i++) TRY(add(b, files[i].name, files[i].content));
  return KW_OK;
}

void bundle_close(bundle *b) {
  arena_free(&b->memory);
  b->count = 0;
}

// A built-in is a file templates/NAME/NAME.lua.
size_t bundle_builtin_names(arena *memory, const char **names, size_t capacity) {
  size_t count = 0;
  for (const named_text *file = embedded_files; file->name && count < capacity; file++) {
    if (strncmp(file->name, builtin_root, strlen(builtin_root)) != 0) continue;
    const char *folder = file->name + strlen(builtin_root), *slash = strchr(folder, '/');
    const size_t length = slash ? (size_t)(slash - folder) : 0;
    if (!slash || strncmp(folder, slash + 1, length) != 0) continue;
    char *name = strcmp(slash + 1 + length, ".lua") ? NULL : arena_string(memory, folder);
    if (!name) continue;
    name[length] = '\0';
    names[count++] = name;
  }
  return count;
}
