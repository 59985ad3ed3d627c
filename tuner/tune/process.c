#include "tuner/tune/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tuner/support/system.h"

// Moves a descriptor clear of those that the worker's are copied to.
static int lifted(int fd) {
  const int high = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, WORKER_PAGE + 1);
  if (fd >= 0) close(fd);
  return high;
}

// The worker gets a process group of its own, so that Ctrl-C reaches only the tuner.
static int spawn(process *p, const char *const *wrapper, int socket, int page) {
  char self[32];
  snprintf(self, sizeof self, "/proc/%d/exe", getpid());
  const char *argv[16] = {0}, **word = argv;
  while (wrapper && *wrapper) *word++ = *wrapper++;
  word[0] = wrapper ? self : "kwhet";
  word[1] = WORKER_COMMAND;
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, p->log, STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, socket, WORKER_SOCKET);
  posix_spawn_file_actions_adddup2(&actions, page, WORKER_PAGE);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawnp(&p->pid, wrapper ? argv[0] : "/proc/self/exe", &actions,
                                 &attributes, (char *const *)argv, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

kw_status process_start(process *p, const char *const *wrapper) {
  int ends[2] = {-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
  const int theirs = lifted(ends[1]), page = lifted(memfd_create("kwhet-page", MFD_CLOEXEC));
  *p = (process){.socket = ends[0], .log = lifted(memfd_create("kwhet-log", MFD_CLOEXEC))};
  const bool sized = theirs >= 0 && p->log >= 0 && ftruncate(page, sizeof *p->page) == 0;
  p->page =
      sized ? mmap(NULL, sizeof *p->page, PROT_READ | PROT_WRITE, MAP_SHARED, page, 0) : MAP_FAILED;
  int error = errno;
  if (p->page != MAP_FAILED) {
    p->page->since = now();
    p->page->phase = PHASE_CHECKING;
    p->page->item = BLAME_SETUP;
    error = spawn(p, wrapper, theirs, page);
  }
  close(theirs);
  close(page);
  if (p->page != MAP_FAILED && !error) return KW_OK;
  *p = (process){0};
  return FAIL(KW_SYSTEM, "cannot start a worker: %s", strerror(error));
}

static void add_log_tail(const process *p, text *cause) {
  char tail[1500] = {0};
  const off_t size = lseek(p->log, 0, SEEK_END), room = sizeof tail - 1;
  ssize_t length = pread(p->log, tail, sizeof tail - 1, size > room ? size - room : 0);
  while (length > 0 && tail[length - 1] == '\n') tail[--length] = '\0';
  // PoCL prints "1 error generated." for each failed build, which says nothing of the cause.
  const char *start = tail;
  for (const char *end; (end = strstr(start, " generated.\n")) && end < start + 12;)
    start = strchr(end, '\n') + 1;
  if (*start) text_printf(cause, "%s%s", cause->length ? "; it printed: " : "", start);
}

// A process that has closed its socket is already ending, so the kill does not change its status.
void process_stop(process *p, text *cause) {
  if (!p->pid) return;
  int status = 0;
  kill(-p->pid, SIGKILL);
  while (waitpid(p->pid, &status, 0) < 0 && errno == EINTR) {
  }
  if (cause && WIFSIGNALED(status)) {
    const int signal = WTERMSIG(status);
    text_printf(cause, "signal %d (%s)%s", signal, strsignal(signal),
                signal == SIGSEGV || signal == SIGBUS
                    ? ": an access out of bounds, or too much private memory"
                    : "");
  }
  if (cause) add_log_tail(p, cause);
  if (cause && !cause->length) text_printf(cause, "exit status %d", WEXITSTATUS(status));
  munmap(p->page, sizeof *p->page);
  close(p->socket);
  close(p->log);
  *p = (process){0};
}
