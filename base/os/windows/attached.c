#include "base/os/attached.h"

#include <stdlib.h>

#include "base/os/windows/console.h"
#include "base/os/windows/spawn.h"

static BOOL WINAPI leave_to_program(DWORD event) {
  return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

// The program ends if this process is killed, but what the program starts is free to outlast both.
kw_status attached_run(const attached_program *program, int *status) {
  const spawn_request request = {
      .words = program->words,
      .streams = {GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE),
                  GetStdHandle(STD_ERROR_HANDLE)},
      .variables = program->variables,
      .variable_count = program->variable_count,
      .more_limits = JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK};
  spawned child;
  DWORD end = 0;
  console_restore();
  SetConsoleCtrlHandler(leave_to_program, TRUE);
  const bool is_started = spawn(&request, &child);
  if (is_started) {
    WaitForSingleObject(child.process, INFINITE);
    GetExitCodeProcess(child.process, &end);
  } else {
    error_set("cannot run %s: %s", program->words[0], win32_error());
  }
  win32_close(child.process);
  win32_close(child.job);
  SetConsoleCtrlHandler(leave_to_program, FALSE);
  console_use_utf8();
  *status = (int)end;
  return is_started ? KW_OK : KW_SYSTEM;
}

kw_status attached_become(const attached_program *program) {
  int status;
  TRY(attached_run(program, &status));
  exit(status);
}
