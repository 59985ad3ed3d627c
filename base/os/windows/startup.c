#include "base/os/startup.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/os/windows/console.h"
#include "base/os/windows/win32.h"

// The C runtime's function that fills __wargv, which the headers of MinGW-w64 10 lack.
int _configure_wide_argv(int mode);  // NOLINT(bugprone-reserved-identifier)
enum { WITHOUT_WILDCARDS = 1 };

// Ctrl-C runs no exit handlers. This one comes last, so it runs only if the process is to end.
static BOOL WINAPI before_ending(DWORD event) {
  (void)event;
  console_restore();
  return FALSE;
}

void startup(int *argc, char ***argv) {
  static arena lasting;
  _configure_wide_argv(WITHOUT_WILDCARDS);
  *argc = __argc;
  *argv = (char **)must_alloc_in(&lasting, (size_t)*argc + 1, sizeof **argv);
  for (int i = 0; i < *argc; i++) {
    text word = {0};
    text_add_wide(&word, __wargv[i]);
    (*argv)[i] = (char *)must_keep_text(&lasting, &word);
  }
  FILE *const streams[] = {stdin, stdout, stderr};
  for (size_t i = 0; i < COUNT_OF(streams); i++) _setmode(_fileno(streams[i]), _O_BINARY);
  setvbuf(stderr, NULL, _IONBF, 0);
  console_use_utf8();
  atexit(console_restore);
  SetConsoleCtrlHandler(before_ending, TRUE);
}
