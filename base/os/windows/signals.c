#include "base/os/signals.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <windows.h>

static atomic_int count;

// Closing the window, or logging off, still ends the process.
static BOOL WINAPI note(DWORD event) {
  const bool is_interrupt = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
  count += is_interrupt;
  return is_interrupt;
}

void interrupts_catch(void) {
  SetConsoleCtrlHandler(note, TRUE);
}

int interrupt_count(void) {
  return count;
}
