#include "base/os/system.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum { USUAL_COLUMNS = 80 };
// Beside a process that never rests, this leaves a quarter of a core. With the usual 10, a tuner
// gets a tenth, and takes well over a minute for its first winner.
enum { LOW_PRIORITY = 5 };

size_t system_cores(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) ? 1 : (size_t)CPU_COUNT(&cores);
}

double system_memory_bytes(void) {
  return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

void *system_alloc_aligned(size_t alignment, size_t bytes) {
  return aligned_alloc(alignment, bytes);
}

void system_free_aligned(void *block) {
  free(block);
}

const char *system_error_text(int code) {
  return strerror(code);
}

const char *system_variable(const char *name) {
  return getenv(name);
}

const char *system_trusted_variable(const char *name) {
  return secure_getenv(name);
}

void system_set_variable(const char *name, const char *value) {
  if (value) {
    setenv(name, value, 1);
  } else {
    unsetenv(name);
  }
}

void system_lower_priority(void) {
  if (getpriority(PRIO_PROCESS, 0) < LOW_PRIORITY) setpriority(PRIO_PROCESS, 0, LOW_PRIORITY);
}

size_t system_terminal_columns(void) {
  struct winsize window;
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0) return 0;
  return window.ws_col ? window.ws_col : USUAL_COLUMNS;
}

int system_divert_output(bool discards) {
  fflush(stdout);
  const int saved = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  const int target = discards ? open("/dev/null", O_WRONLY | O_CLOEXEC) : STDERR_FILENO;
  if (saved >= 0) dup2(target, STDOUT_FILENO);
  if (discards && target >= 0) close(target);
  return saved;
}

void system_restore_output(int diverted) {
  if (diverted < 0) return;
  fflush(stdout);
  dup2(diverted, STDOUT_FILENO);
  close(diverted);
}
