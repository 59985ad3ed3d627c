#include "base/os/windows/win32.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/hash.h"
#include "base/os/path.h"
#include "base/os/system.h"

// CreateDirectoryW leaves room for a short name in the folder, so it has the lowest limit.
enum { LONGEST_PLAIN_PATH = MAX_PATH - 13 };
// WriteFile counts in 32 bits.
enum { MOST_BYTES_AT_ONCE = 1 << 30 };

static const wchar_t long_prefix[] = L"\\\\?\\", long_server_prefix[] = L"\\\\?\\UNC\\";

wchar_t *wide_copy(const char *string) {
  const int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, string, -1, NULL, 0);
  wchar_t *wide = count ? malloc((size_t)count * sizeof *wide) : NULL;
  if (wide) MultiByteToWideChar(CP_UTF8, 0, string, -1, wide, count);
  if (count && !wide) SetLastError(ERROR_NOT_ENOUGH_MEMORY);
  return wide;
}

void text_add_wide(text *t, const wchar_t *string) {
  const int count = WideCharToMultiByte(CP_UTF8, 0, string, -1, NULL, 0, NULL, NULL);
  char *narrow = malloc((size_t)count);
  if (narrow && WideCharToMultiByte(CP_UTF8, 0, string, -1, narrow, count, NULL, NULL)) {
    text_add(t, narrow);
  } else {
    t->failed = true;
  }
  free(narrow);
}

bool wide_path_of(const char *path, wide_path *out) {
  wide_path given;
  const DWORD room = OS_PATH_ROOM - COUNT_OF(long_server_prefix);
  if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given.text, OS_PATH_ROOM))
    return false;
  const DWORD length = GetFullPathNameW(given.text, room, out->text, NULL);
  if (length >= room) SetLastError(ERROR_FILENAME_EXCED_RANGE);
  if (length == 0 || length >= room) return false;
  const bool has_drive = out->text[1] == L':',
             has_prefix = !has_drive && wcschr(L"?.", out->text[2]);
  if (length <= LONGEST_PLAIN_PATH || has_prefix) return true;
  given = *out;
  swprintf(out->text, OS_PATH_ROOM, L"%ls%ls", has_drive ? long_prefix : long_server_prefix,
           has_drive ? given.text : given.text + 2);
  return true;
}

void text_add_wide_path(text *t, const wchar_t *path) {
  const size_t start = t->length;
  if (!wcsncmp(path, long_server_prefix, wcslen(long_server_prefix))) {
    text_add(t, "//");
    path += wcslen(long_server_prefix);
  } else if (!wcsncmp(path, long_prefix, wcslen(long_prefix))) {
    path += wcslen(long_prefix);
  }
  text_add_wide(t, path);
  if (!t->failed) path_use_slashes(t->data + start);
}

bool win32_add_real_path(const char *path, text *out) {
  wide_path real;
  HANDLE file = win32_open(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  const DWORD length = file ? GetFinalPathNameByHandleW(file, real.text, OS_PATH_ROOM, 0) : 0;
  win32_close(file);
  if (length == 0 || length >= OS_PATH_ROOM) return false;
  text_add_wide_path(out, real.text);
  return true;
}

bool win32_add_module_path(HMODULE module, text *out) {
  wide_path path;
  const DWORD length = GetModuleFileNameW(module, path.text, OS_PATH_ROOM);
  if (length == 0 || length >= OS_PATH_ROOM) return false;
  text_add_wide_path(out, path.text);
  return true;
}

HANDLE win32_open(const char *path, DWORD access, DWORD creation, DWORD flags) {
  wide_path wide;
  if (!wide_path_of(path, &wide)) return NULL;
  const DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  HANDLE file = CreateFileW(wide.text, access, sharing, NULL, creation, flags, NULL);
  return file == INVALID_HANDLE_VALUE ? NULL : file;
}

void win32_close(HANDLE handle) {
  const DWORD error = GetLastError();
  if (handle) CloseHandle(handle);
  SetLastError(error);
}

bool win32_write(HANDLE file, const void *bytes, size_t count) {
  DWORD written;
  for (size_t done = 0; done < count; done += written) {
    const size_t part = count - done < MOST_BYTES_AT_ONCE ? count - done : MOST_BYTES_AT_ONCE;
    if (!WriteFile(file, (const char *)bytes + done, (DWORD)part, &written, NULL)) return false;
  }
  return true;
}

// Names ignore case here, so the letters have only one.
void win32_vary_name(char *name) {
  static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789";
  LARGE_INTEGER now;
  QueryPerformanceCounter(&now);
  uint64_t bits = hash_bytes(hash_string(GetCurrentThreadId(), name), &now, sizeof now);
  for (char *at = name + strlen(name) - strlen("XXXXXX"); *at; bits /= strlen(letters))
    *at++ = letters[bits % strlen(letters)];
}

const char *win32_error(void) {
  return system_error_text((int)GetLastError());
}

DWORD win32_milliseconds(double seconds) {
  return (DWORD)fmin(ceil(1e3 * fmax(seconds, 0)), INFINITE);
}
