#include "base/os/windows/console.h"

#include <windows.h>

static UINT before;  // 0 if there is no console

void console_use_utf8(void) {
  before = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
}

void console_restore(void) {
  if (before) SetConsoleOutputCP(before);
}
