#include "base/os/process.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/system.h"
#include "base/os/windows/pipe.h"
#include "base/os/windows/spawn.h"

// A child's channel is its standard input. This variable has the handle of the shared memory.
static const char memory_variable[] = "KWHET_SHARED_MEMORY";

// The status with which the Task Manager ends a process. process_exit fails with it too, but always
// leaves a reason in the log.
enum { STATUS_FAILED = 1 };
// A process that has closed its channel is already ending, and gets this long to give its status.
static const double ending_seconds = 5;

// The file of a running program cannot be written or removed.
void process_add_own_path(text *out) {
  win32_add_module_path(NULL, out);
}

static void release(process *p) {
  if (p->shared) UnmapViewOfFile(p->shared);
  win32_close(p->channel.socket);
  win32_close(p->log);
  win32_close(p->id);
  win32_close(p->job);
  *p = (process){0};
}

// The child has a hidden console of its own, which the user's Ctrl-C does not reach.
static bool start(process *p, const char *program, const char *const *words, HANDLE theirs,
                  HANDLE memory) {
  text path = {0};
  char number[32];
  snprintf(number, sizeof number, "%" PRIuPTR, (uintptr_t)memory);
  spawned child = {0};
  const bool is_started =
      (program ? spawn_find_program(program, &path) : win32_add_module_path(NULL, &path)) &&
      spawn(&(spawn_request){.program = text_string(&path),
                             .words = words,
                             .streams = {theirs, NULL, p->log},
                             .extra = memory,
                             .variables = &(named_text){memory_variable, number},
                             .variable_count = 1,
                             .flags = CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP,
                             .more_limits = JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION},
            &child);
  text_free(&path);
  p->id = child.process;
  p->job = child.job;
  return is_started;
}

kw_status process_start(process *p, const char *program, const char *const *words,
                        size_t shared_bytes) {
  HANDLE theirs = NULL, memory = CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0,
                                                    (DWORD)shared_bytes, NULL);
  *p = (process){.shared_bytes = shared_bytes};
  const bool is_started =
      memory && (p->shared = MapViewOfFile(memory, FILE_MAP_WRITE, 0, 0, shared_bytes)) &&
      (p->log = spawn_open_scratch()) && pipe_open(&p->channel.socket, &theirs, false) &&
      start(p, program, words, theirs, memory);
  win32_close(theirs);
  win32_close(memory);
  if (is_started) return KW_OK;
  error_set("%s", win32_error());
  release(p);
  return KW_SYSTEM;
}

// Ctrl-C is handled in a thread of its own, so it interrupts no wait.
bool process_wait(const process *const *all, size_t count, double seconds, bool *ready) {
  _Static_assert(PROCESS_MOST_WAITED_FOR <= MAXIMUM_WAIT_OBJECTS, "one wait must cover them all");
  HANDLE pipes[PROCESS_MOST_WAITED_FOR] = {0};
  for (size_t i = 0; i < count; i++) pipes[i] = all[i] ? all[i]->channel.socket : NULL;
  pipe_wait(pipes, count, seconds, ready);
  return true;
}

void process_kill(const process *p) {
  TerminateJobObject(p->job, STATUS_FAILED);
}

static process_end end_with(DWORD status) {
  static const struct {
    DWORD status;
    int signal;
    const char *name;
  } exceptions[] = {
      {EXCEPTION_ACCESS_VIOLATION, SIGSEGV, "Access violation"},
      {EXCEPTION_STACK_OVERFLOW, SIGSEGV, "Stack overflow"},
      {EXCEPTION_IN_PAGE_ERROR, SIGSEGV, "In-page error"},
      {EXCEPTION_ILLEGAL_INSTRUCTION, SIGILL, "Illegal instruction"},
      {EXCEPTION_PRIV_INSTRUCTION, SIGILL, "Privileged instruction"},
      {EXCEPTION_BREAKPOINT, SIGILL, "Breakpoint"},
      {EXCEPTION_INT_DIVIDE_BY_ZERO, SIGFPE, "Integer division by zero"},
      {EXCEPTION_INT_OVERFLOW, SIGFPE, "Integer overflow"},
      {STATUS_STACK_BUFFER_OVERRUN, SIGABRT, "Aborted"},
      {STATUS_CONTROL_C_EXIT, SIGINT, "Interrupt"},
  };
  for (size_t i = 0; i < COUNT_OF(exceptions); i++) {
    const int signal = exceptions[i].signal;
    if (exceptions[i].status != status) continue;
    return (process_end){.signal_name = exceptions[i].name,
                         .number = signal,
                         .is_memory_fault = signal == SIGSEGV,
                         .was_killed = signal == SIGINT};
  }
  return (process_end){.number = (int)status};
}

void process_stop(process *p, process_end *end) {
  DWORD status = 0;
  const bool had_ended = !PeekNamedPipe(p->channel.socket, NULL, 0, NULL, NULL, NULL);
  if (had_ended) WaitForSingleObject(p->id, win32_milliseconds(ending_seconds));
  process_kill(p);
  WaitForSingleObject(p->id, INFINITE);
  GetExitCodeProcess(p->id, &status);
  *end = end_with(status);
  size_t length = spawn_read_scratch(p->log, end->log, sizeof end->log - 1);
  while (length > 0 && strchr("\r\n", end->log[length - 1])) end->log[--length] = '\0';
  end->was_killed |= had_ended && status == STATUS_FAILED && length == 0;
  release(p);
}

// Windows has nothing like Ctrl-Z.
int process_pause_count(void) {
  return 0;
}

// A crash then starts no debugger, shows no dialogue and sends no report.
static LONG WINAPI end_at_once(EXCEPTION_POINTERS *exception) {
  TerminateProcess(GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
  return EXCEPTION_EXECUTE_HANDLER;
}

static void end_as_aborted(int signal) {
  (void)signal;
  // NOLINTNEXTLINE(bugprone-signal-handler): abort calls this as an ordinary function
  TerminateProcess(GetCurrentProcess(), STATUS_STACK_BUFFER_OVERRUN);
}

bool process_attach(size_t shared_bytes, channel *to_parent, void **shared) {
  const char *number = system_variable(memory_variable);
  if (!number) return false;
  SetUnhandledExceptionFilter(end_at_once);
  signal(SIGABRT, end_as_aborted);
  *to_parent = (channel){GetStdHandle(STD_INPUT_HANDLE)};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a handle is a number
  *shared = MapViewOfFile((HANDLE)strtoull(number, NULL, 10), FILE_MAP_WRITE, 0, 0, shared_bytes);
  return *shared != NULL;
}

void process_clear_log(void) {
  HANDLE log = GetStdHandle(STD_ERROR_HANDLE);
  if (SetFilePointerEx(log, (LARGE_INTEGER){0}, NULL, FILE_BEGIN)) SetEndOfFile(log);
}

// Unlike ExitProcess, this runs no code of any DLL.
void process_exit(const char *reason) {
  if (reason) process_clear_log();
  if (reason) fprintf(stderr, "%s\n", reason);
  fflush(stderr);
  TerminateProcess(GetCurrentProcess(), reason ? STATUS_FAILED : 0);
  abort();
}
