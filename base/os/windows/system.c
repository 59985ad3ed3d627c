#include "base/os/system.h"

#include <fcntl.h>
#include <io.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#include "base/os/windows/win32.h"

// Win32's limit, with the zero at the end. Each unit gives at most three bytes of UTF-8.
enum { VARIABLE_UNITS = 1 << 15, BYTES_EACH = 3 };
enum { NAME_UNITS = 256, MESSAGE_UNITS = 256 };

// A process that spans several groups of 64 cores has no mask.
size_t system_cores(void) {
  DWORD_PTR own = 0, all;
  size_t count = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &own, &all);
  for (; own; own &= own - 1) count++;
  return count ? count : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

double system_memory_bytes(void) {
  MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
  GlobalMemoryStatusEx(&memory);
  return (double)memory.ullTotalPhys;
}

void *system_alloc_aligned(size_t alignment, size_t bytes) {
  return _aligned_malloc(bytes, alignment);
}

void system_free_aligned(void *block) {
  _aligned_free(block);
}

// Win32's messages are sentences, but here they end another.
const char *system_error_text(int code) {
  static _Thread_local char message[BYTES_EACH * MESSAGE_UNITS];
  wchar_t wide[MESSAGE_UNITS];
  DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                (DWORD)code, 0, wide, MESSAGE_UNITS, NULL);
  while (length && wcschr(L". \r\n", wide[length - 1])) wide[--length] = L'\0';
  if (!length || !WideCharToMultiByte(CP_UTF8, 0, wide, -1, message, sizeof message, NULL, NULL))
    snprintf(message, sizeof message, "error %d", code);
  return message;
}

const char *system_variable(const char *name) {
  static _Thread_local char value[BYTES_EACH * VARIABLE_UNITS];
  static _Thread_local wchar_t wide[VARIABLE_UNITS];
  wchar_t wide_name[NAME_UNITS];
  const bool is_set = MultiByteToWideChar(CP_UTF8, 0, name, -1, wide_name, NAME_UNITS) &&
                      GetEnvironmentVariableW(wide_name, NULL, 0);
  if (!is_set) return NULL;
  wide[0] = L'\0';
  GetEnvironmentVariableW(wide_name, wide, VARIABLE_UNITS);
  return WideCharToMultiByte(CP_UTF8, 0, wide, -1, value, sizeof value, NULL, NULL) ? value : NULL;
}

// No program here has more privileges than the one that gave it its environment.
const char *system_trusted_variable(const char *name) {
  return system_variable(name);
}

// This sets the C runtime's copy too, which a driver's getenv reads.
void system_set_variable(const char *name, const char *value) {
  wchar_t *wide_name = wide_copy(name), *wide_value = wide_copy(value ? value : "");
  if (wide_name && wide_value) _wputenv_s(wide_name, wide_value);
  free(wide_name);
  free(wide_value);
}

// This class passes to the processes that it starts.
void system_lower_priority(void) {
  SetPriorityClass(GetCurrentProcess(), BELOW_NORMAL_PRIORITY_CLASS);
}

// A console counts as a terminal once it obeys escape sequences.
size_t system_terminal_columns(void) {
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  CONSOLE_SCREEN_BUFFER_INFO screen;
  DWORD mode;
  const bool is_terminal = GetConsoleMode(console, &mode) &&
                           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) &&
                           GetConsoleScreenBufferInfo(console, &screen);
  return is_terminal ? (size_t)screen.dwSize.X : 0;
}

// In a console program, _dup2 changes Win32's standard handle too.
int system_divert_output(bool discards) {
  fflush(stdout);
  const int saved = _dup(_fileno(stdout));
  const int target = discards ? _open("NUL", _O_WRONLY | _O_BINARY) : _fileno(stderr);
  if (saved >= 0 && target >= 0) _dup2(target, _fileno(stdout));
  if (discards && target >= 0) _close(target);
  return saved;
}

void system_restore_output(int diverted) {
  if (diverted < 0) return;
  fflush(stdout);
  _dup2(diverted, _fileno(stdout));
  _close(diverted);
}
