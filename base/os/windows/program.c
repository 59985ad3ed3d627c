#include "base/os/program.h"

#include <string.h>

#include "base/os/clock.h"
#include "base/os/windows/pipe.h"
#include "base/os/windows/spawn.h"

enum { CHUNK = 1 << 16, MOST_LOG_BYTES = 4096 };
// An exception ends a process with a status that has this bit.
static const DWORD exception_bit = 0x80000000;

// Reads until the program closes its output, which is PROGRAM_SUCCEEDED, or overruns a limit.
static program_outcome drain(HANDLE pipe, const program_call *call, text *output) {
  const double deadline = os_seconds() + call->most_seconds;
  char chunk[CHUNK];
  for (size_t total = 0; total <= call->most_bytes;) {
    const double left = deadline - os_seconds();
    bool is_ready;
    if (left <= 0) return PROGRAM_TOO_SLOW;
    pipe_wait(&pipe, 1, left, &is_ready);
    if (!is_ready) continue;
    const size_t count = pipe_read(pipe, chunk, sizeof chunk);
    if (count == 0) return PROGRAM_SUCCEEDED;
    text_add_bytes(output, chunk, count);
    total += count;
  }
  return PROGRAM_WROTE_TOO_MUCH;
}

static program_outcome await(spawned child, program_outcome drained) {
  DWORD status = 0;
  if (drained != PROGRAM_SUCCEEDED) TerminateJobObject(child.job, 1);
  WaitForSingleObject(child.process, INFINITE);
  GetExitCodeProcess(child.process, &status);
  if (drained != PROGRAM_SUCCEEDED) return drained;
  return status & exception_bit ? PROGRAM_CRASHED : status ? PROGRAM_FAILED : PROGRAM_SUCCEEDED;
}

kw_status program_run(const program_call *call, text *output, text *log, program_outcome *outcome) {
  HANDLE input = spawn_open_scratch(), errors = spawn_open_scratch(), ours = NULL, theirs = NULL;
  text path = {0};
  spawned child = {0};
  const bool is_started =
      input && errors && win32_write(input, call->input, strlen(call->input)) &&
      SetFilePointerEx(input, (LARGE_INTEGER){0}, NULL, FILE_BEGIN) &&
      spawn_find_program(call->words[0], &path) && pipe_open(&ours, &theirs, true) &&
      spawn(&(spawn_request){.program = text_string(&path),
                             .words = call->words,
                             .streams = {input, theirs, errors},
                             .flags = CREATE_NO_WINDOW,
                             .more_limits = JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION},
            &child);
  win32_close(theirs);
  if (is_started) {
    char start[MOST_LOG_BYTES];
    *outcome = await(child, drain(ours, call, output));
    text_add_bytes(log, start, spawn_read_scratch(errors, start, sizeof start));
  } else {
    error_set("cannot run %s: %s", call->words[0], win32_error());
  }
  HANDLE all[] = {input, errors, ours, child.process, child.job};
  for (size_t i = 0; i < COUNT_OF(all); i++) win32_close(all[i]);
  text_free(&path);
  if (!is_started) return KW_SYSTEM;
  return output->failed || log->failed ? FAIL_MEMORY() : KW_OK;
}
