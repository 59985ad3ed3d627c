#include "base/os/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/os/system.h"
#include "base/os/windows/spawn.h"

static bool is_separator(char c) {
  return c == '/' || c == '\\';
}

static bool has_drive(const char *path) {
  return __isascii(path[0]) && isalpha(path[0]) && path[1] == ':';
}

// "C:file" and "/file" depend on the working folder or drive, but no folder can be put before them.
size_t path_root_length(const char *path) {
  if (has_drive(path)) return is_separator(path[2]) ? 3 : 2;
  return !is_separator(path[0]) ? 0 : is_separator(path[1]) ? 2 : 1;
}

const char *path_name(const char *path) {
  const char *name = path + path_root_length(path);
  for (const char *at = name; *at; at++) name = is_separator(*at) ? at + 1 : name;
  return name;
}

void path_use_slashes(char *path) {
  while ((path = strchr(path, '\\'))) *path = '/';
}

bool path_is_plain(const char *path) {
  return !strpbrk(path, "\\:");
}

// Names such as NUL and CON become \\.\NUL and \\.\CON.
bool path_is_device(const char *path) {
  wide_path whole;
  return wide_path_of(path, &whole) && !wcsncmp(whole.text, L"\\\\.\\", 4);
}

// Of a file that does not exist, only the folder can be resolved.
static wchar_t *resolved(const char *path) {
  const char *name = path_name(path);
  text folder = {0}, whole = {0};
  text_printf(&folder, "%.*s.", (int)(name - path), path);
  if (path_is_device(path) || !win32_add_real_path(path, &whole)) {
    const bool has_folder = win32_add_real_path(text_string(&folder), &whole);
    text_printf(&whole, has_folder ? "/%s" : "%s", has_folder ? name : path);
  }
  wchar_t *wide = wide_copy(text_string(&whole));
  text_free(&folder);
  text_free(&whole);
  return wide;
}

bool path_is_same(const char *a, const char *b) {
  wchar_t *x = resolved(a), *y = resolved(b);
  const bool same = x && y && CompareStringOrdinal(x, -1, y, -1, TRUE) == CSTR_EQUAL;
  free(x);
  free(y);
  return same;
}

// Windows itself takes out `.` and `..` before it looks at any link.
void path_add_absolute(const char *path, text *out) {
  wide_path whole;
  if (wide_path_of(*path ? path : ".", &whole)) {
    text_add_wide_path(out, whole.text);
  } else {
    text_add(out, path);
  }
}

void path_add_normal(const char *path, text *out) {
  const size_t start = out->length;
  path_add_absolute(path, out);
  if (out->failed) return;
  const size_t least = start + path_root_length(out->data + start);
  while (out->length > least && out->data[out->length - 1] == '/') out->data[--out->length] = '\0';
}

// A drive becomes a folder with its letter for a name.
void path_add_nested(const char *normal, text *out) {
  if (has_drive(normal)) text_printf(out, "/%c", normal[0]);
  text_add(out, has_drive(normal) ? normal + 2 : normal);
}

bool path_add_within(const char *folder, const char *file, text *out) {
  text outer = {0}, inner = {0};
  const bool exist = win32_add_real_path(folder, &outer) && win32_add_real_path(file, &inner) &&
                     !outer.failed && !inner.failed;
  if (exist && outer.data[outer.length - 1] != '/') text_add(&outer, "/");
  const bool is_within = exist && !strncmp(inner.data, outer.data, outer.length);
  if (is_within) text_add(out, inner.data + outer.length);
  text_free(&outer);
  text_free(&inner);
  return is_within;
}

static void add_folder_of(HMODULE module, text *out) {
  text own = {0};
  if (win32_add_module_path(module, &own) && !own.failed)
    text_add_bytes(out, own.data, (size_t)(path_name(own.data) - own.data) - 1);
  text_free(&own);
}

void path_add_own_folder(text *out) {
  add_folder_of(NULL, out);
}

void path_add_module_folder(text *out) {
  static const wchar_t inside;
  const DWORD flags =
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
  HMODULE module;
  if (GetModuleHandleExW(flags, &inside, &module)) add_folder_of(module, out);
}

bool path_add_data_folder(text *out) {
  const char *data = system_variable(OS_HOME_VARIABLE);
  if (data && *data) path_add_normal(data, out);
  return data && *data;
}

bool path_add_program(const char *folder, const char *name, text *out) {
  text given = {0}, path = {0};
  text_printf(&given, "%s%s%s", folder ? folder : "", folder ? "/" : "", name);
  const bool is_found = spawn_find_program(text_string(&given), &path);
  if (is_found) path_add_absolute(text_string(&path), out);
  text_free(&given);
  text_free(&path);
  return is_found;
}
