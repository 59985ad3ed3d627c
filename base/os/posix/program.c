#include "base/os/program.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/os/clock.h"

enum { CHUNK = 1 << 16, MOST_LOG_BYTES = 4096 };

// Oclgrind preloads a copy of LLVM into the processes that it runs, which would make Clang crash.
static char **environment_without_preloads(void) {
  static const char preload[] = "LD_PRELOAD=";
  char **kept = NULL;
  size_t count = 0;
  for (char **entry = environ; *entry; entry++) {
    if (strncmp(*entry, preload, strlen(preload)) != 0) APPEND(kept, count, *entry);
  }
  APPEND(kept, count, NULL);
  return kept;
}

// Returns an errno.
static int spawn(const char *const *words, const int streams[3], pid_t *id) {
  char **environment = environment_without_preloads();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; i++) posix_spawn_file_actions_adddup2(&actions, streams[i], i);
  const int error = posix_spawnp(id, words[0], &actions, NULL, (char *const *)words, environment);
  free((void *)environment);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// Reads until the program closes its output, which is PROGRAM_SUCCEEDED, or overruns a limit.
static program_outcome drain(int pipe, const program_call *call, text *output) {
  const double deadline = os_seconds() + call->most_seconds;
  char chunk[CHUNK];
  for (size_t total = 0; total <= call->most_bytes;) {
    struct pollfd watched = {pipe, POLLIN, 0};
    const double left = deadline - os_seconds();
    if (left <= 0) return PROGRAM_TOO_SLOW;
    if (poll(&watched, 1, (int)(1e3 * left) + 1) <= 0) continue;
    const ssize_t count = read(pipe, chunk, sizeof chunk);
    if (count == 0) return PROGRAM_SUCCEEDED;
    if (count > 0) text_add_bytes(output, chunk, (size_t)count);
    if (count > 0) total += (size_t)count;
  }
  return PROGRAM_WROTE_TOO_MUCH;
}

static program_outcome await(pid_t id, program_outcome drained) {
  int status = 0;
  if (drained != PROGRAM_SUCCEEDED) kill(id, SIGKILL);
  while (waitpid(id, &status, 0) < 0 && errno == EINTR) {
  }
  if (drained != PROGRAM_SUCCEEDED) return drained;
  return WIFSIGNALED(status)   ? PROGRAM_CRASHED
         : WEXITSTATUS(status) ? PROGRAM_FAILED
                               : PROGRAM_SUCCEEDED;
}

kw_status program_run(const program_call *call, text *output, text *log, program_outcome *outcome) {
  int ends[2] = {-1, -1};
  const size_t length = strlen(call->input);
  const int input = memfd_create("kwhet-input", MFD_CLOEXEC);
  const int errors = memfd_create("kwhet-log", MFD_CLOEXEC);
  const bool is_ready = input >= 0 && errors >= 0 && !pipe2(ends, O_CLOEXEC) &&
                        pwrite(input, call->input, length, 0) == (ssize_t)length;
  pid_t id = 0;
  const int error = is_ready ? spawn(call->words, (int[]){input, ends[1], errors}, &id) : errno;
  if (ends[1] >= 0) close(ends[1]);
  if (is_ready && !error) {
    char start[MOST_LOG_BYTES];
    *outcome = await(id, drain(ends[0], call, output));
    const ssize_t count = pread(errors, start, sizeof start, 0);
    if (count > 0) text_add_bytes(log, start, (size_t)count);
  }
  const int others[] = {input, errors, ends[0]};
  for (size_t i = 0; i < COUNT_OF(others); i++) {
    if (others[i] >= 0) close(others[i]);
  }
  if (!is_ready || error)
    return FAIL(KW_SYSTEM, "cannot run %s: %s", call->words[0], strerror(error));
  return output->failed || log->failed ? FAIL_MEMORY() : KW_OK;
}
