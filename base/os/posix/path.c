#include "base/os/path.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/os/file.h"

const char *path_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

size_t path_root_length(const char *path) {
  return *path == '/';
}

void path_use_slashes(char *path) {
  (void)path;
}

bool path_is_plain(const char *path) {
  (void)path;
  return true;
}

bool path_is_device(const char *path) {
  return !strncmp(path, "/dev/", 5);
}

// Of a file that does not exist, only the folder can be resolved.
static void add_resolved(const char *path, text *out) {
  const char *name = path_name(path);
  text folder = {0};
  text_printf(&folder, "%.*s.", (int)(name - path), path);
  char *whole = realpath(path, NULL), *parent = realpath(text_string(&folder), NULL);
  if (whole || !parent) {
    text_add(out, whole ? whole : path);
  } else {
    text_printf(out, "%s/%s", parent, name);
  }
  free(whole);
  free(parent);
  text_free(&folder);
}

bool path_is_same(const char *a, const char *b) {
  text x = {0}, y = {0};
  add_resolved(a, &x);
  add_resolved(b, &y);
  const bool same = !strcmp(text_string(&x), text_string(&y));
  text_free(&x);
  text_free(&y);
  return same;
}

void path_add_absolute(const char *path, text *out) {
  char *folder = path_is_absolute(path) ? NULL : getcwd(NULL, 0);
  if (folder) text_printf(out, "%s/", folder);
  text_add(out, path);
  free(folder);
}

void path_add_normal(const char *path, text *out) {
  text whole = {0};
  const size_t start = out->length;
  path_add_absolute(path, &whole);
  out->failed |= whole.failed;
  for (const char *at = text_string(&whole); *(at += strspn(at, "/")); at += strcspn(at, "/")) {
    const size_t length = strcspn(at, "/");
    if (length > 2 || strspn(at, ".") != length) {
      text_printf(out, "/%.*s", (int)length, at);
    } else if (length == 2 && out->length > start) {
      out->length = (size_t)(strrchr(out->data, '/') - out->data);
      out->data[out->length] = '\0';
    }
  }
  if (out->length == start) text_add(out, "/");
  text_free(&whole);
}

void path_add_nested(const char *normal, text *out) {
  text_add(out, normal);
}

bool path_add_within(const char *folder, const char *file, text *out) {
  char *outer = realpath(folder, NULL), *inner = realpath(file, NULL);
  const size_t length = outer && strcmp(outer, "/") != 0 ? strlen(outer) : 0;
  const bool is_within = outer && inner && !strncmp(inner, outer, length) && inner[length] == '/';
  if (is_within) text_add(out, inner + length + 1);
  free(outer);
  free(inner);
  return is_within;
}

void path_add_own_folder(text *out) {
  char *own = realpath("/proc/self/exe", NULL);
  if (own) text_add_bytes(out, own, (size_t)(path_name(own) - own) - 1);
  free(own);
}

// dladdr would give the name that the file was loaded by, which may be relative to an earlier
// working folder.
void path_add_module_folder(text *out) {
  const uintptr_t code = (uintptr_t)path_add_module_folder;
  FILE *mappings = fopen("/proc/self/maps", "re");
  char *line = NULL, *end;
  for (size_t room = 0; mappings && getline(&line, &room, mappings) > 0;) {
    const char *file = strchr(line, '/');
    if (file && code >= strtoull(line, &end, 16) && code < strtoull(end + 1, NULL, 16))
      text_add_bytes(out, file, (size_t)(path_name(file) - file) - 1);
  }
  free(line);
  if (mappings) fclose(mappings);
}

bool path_add_data_folder(text *out) {
  const char *data = secure_getenv("XDG_DATA_HOME"), *home = secure_getenv("HOME");
  if (data && path_is_absolute(data)) {
    text_add(out, data);
    return true;
  }
  if (home && *home) text_printf(out, "%s/.local/share", home);
  return home && *home;
}

static bool add_if_program(const char *folder, size_t length, const char *name, text *out) {
  text path = {0};
  text_printf(&path, "%.*s/%s", (int)length, folder, name);
  const bool is_program =
      file_inspect(text_string(&path)).kind == FILE_REGULAR && access(path.data, X_OK) == 0;
  if (is_program) path_add_absolute(path.data, out);
  text_free(&path);
  return is_program;
}

bool path_add_program(const char *folder, const char *name, text *out) {
  if (folder) return add_if_program(folder, strlen(folder), name, out);
  for (const char *at = secure_getenv("PATH"); at && *at; at += *at == ':') {
    if (add_if_program(at, strcspn(at, ":"), name, out)) return true;
    at += strcspn(at, ":");
  }
  return false;
}
