// Between kwhet's UTF-8 and Win32's wide strings, handles and errors. The library may use all of
// it. A function that fails leaves the reason with GetLastError.
#ifndef KWHET_BASE_OS_WINDOWS_WIN32_H
#define KWHET_BASE_OS_WINDOWS_WIN32_H

#include <windows.h>

#include "base/os/native.h"
#include "base/text.h"

// A copy for the caller to free; NULL if the string is not UTF-8, or memory ran out.
wchar_t *wide_copy(const char *string);
void text_add_wide(text *t, const wchar_t *string);

typedef struct {
  wchar_t text[OS_PATH_ROOM];
} wide_path;

// The path from the root, in a form that Win32 takes even if it is longer than MAX_PATH.
bool wide_path_of(const char *path, wide_path *out);
// Appends a path as kwhet writes one: with '/', and without the prefix that a long one needs.
void text_add_wide_path(text *t, const wchar_t *path);
// Appends the path of a file or folder that exists, with its links followed.
bool win32_add_real_path(const char *path, text *out);
// Appends the path of a loaded DLL, or with NULL that of the program.
bool win32_add_module_path(HMODULE module, text *out);

// As CreateFileW, but NULL on failure. Others may read, write and remove the file meanwhile.
HANDLE win32_open(const char *path, DWORD access, DWORD creation, DWORD flags);
// Takes NULL too, and leaves GetLastError as it is.
void win32_close(HANDLE handle);
// Writes all of the bytes.
bool win32_write(HANDLE file, const void *bytes, size_t count);
// Replaces the last six characters with letters that another call is unlikely to choose.
void win32_vary_name(char *name);
// How often a caller tries that before it gives up.
enum { WIN32_NAME_TRIES = 100 };

// The meaning of GetLastError's value. It lasts as system_error_text's result does.
const char *win32_error(void);
// A time to wait, rounded up.
DWORD win32_milliseconds(double seconds);

#endif
