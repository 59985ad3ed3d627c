#include "generator/bundle.h"

#include <stdio.h>
#include <string.h>

#include "base/embedded.h"
#include "base/os/file.h"
#include "base/os/path.h"

enum { MOST_FILE_BYTES = 4 << 20, LONGEST_BUILTIN = 64 };

static const char builtin_root[] = "templates/";

static kw_status add(bundle *b, const char *name, const char *content) {
  if (b->count == BUNDLE_MOST_FILES) {
    return FAIL(KW_TEMPLATE, "a template can have at most %d files", BUNDLE_MOST_FILES);
  }
  const named_text file = {arena_string(&b->memory, name), arena_string(&b->memory, content)};
  if (!file.name || !file.content) return FAIL_MEMORY();
  b->files[b->count++] = file;
  return KW_OK;
}

static kw_status add_from_folder(bundle *b, const char *name) {
  text path = {0}, content = {0};
  text_printf(&path, "%s%s", b->folder, name);
  kw_status status = path.failed ? FAIL_MEMORY() : file_read(path.data, MOST_FILE_BYTES, &content);
  if (!status && strlen(text_string(&content)) != content.length) {
    status = FAIL(KW_TEMPLATE, "%s has zero bytes, as UTF-16 and binary files do; save it as UTF-8",
                  path.data);
  }
  if (!status) status = add(b, name, text_string(&content));
  text_free(&path);
  text_free(&content);
  return status;
}

kw_status bundle_read(bundle *b, const char *name, bool may_add, const char **content) {
  for (size_t i = 0; i < b->count; i++) {
    if (!strcmp(b->files[i].name, name)) {
      *content = b->files[i].content;
      return KW_OK;
    }
  }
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
