#include "base/os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// The descriptors that a child is given.
enum { CHILD_SOCKET = 3, CHILD_MEMORY = 4 };

void process_add_own_path(text *out) {
  text_printf(out, "/proc/%d/exe", getpid());
}

// Moves a descriptor above those that the child's are copied to, so that no copy overwrites it.
static int moved_up(int fd) {
  const int high = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, CHILD_MEMORY + 1);
  if (fd >= 0) close(fd);
  return high;
}

static void *map_shared(int fd, size_t bytes) {
  void *shared = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  return shared == MAP_FAILED ? NULL : shared;
}

// The child gets a process group of its own. Returns an errno.
static int spawn(process *p, const char *program, const char *const *words, int socket,
                 int memory) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, p->log, STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, socket, CHILD_SOCKET);
  posix_spawn_file_actions_adddup2(&actions, memory, CHILD_MEMORY);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error =
      posix_spawnp(&p->id, program, &actions, &attributes, (char *const *)words, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

static void release(process *p) {
  if (p->shared) munmap(p->shared, p->shared_bytes);
  if (p->channel.socket >= 0) close(p->channel.socket);
  if (p->log >= 0) close(p->log);
  *p = (process){0};
}

kw_status process_start(process *p, const char *program, const char *const *words,
                        size_t shared_bytes) {
  int ends[2] = {-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
  const int theirs = moved_up(ends[1]);
  const int memory = moved_up(memfd_create("kwhet-shared", MFD_CLOEXEC));
  const int log = moved_up(memfd_create("kwhet-log", MFD_CLOEXEC));
  *p = (process){.channel = {ends[0]}, .shared_bytes = shared_bytes, .log = log};
  if (theirs >= 0 && memory >= 0 && log >= 0 && ftruncate(memory, (off_t)shared_bytes) == 0)
    p->shared = map_shared(memory, shared_bytes);
  const int error =
      p->shared ? spawn(p, program ? program : "/proc/self/exe", words, theirs, memory) : errno;
  if (theirs >= 0) close(theirs);
  if (memory >= 0) close(memory);
  if (p->shared && !error) return KW_OK;
  release(p);
  return FAIL(KW_SYSTEM, "%s", strerror(error));
}

bool process_wait(const process *const *all, size_t count, double seconds, bool *ready) {
  struct pollfd watched[PROCESS_MOST_WAITED_FOR];
  for (size_t i = 0; i < count; i++)
    watched[i] = (struct pollfd){all[i] ? all[i]->channel.socket : -1, POLLIN, 0};
  if (poll(watched, count, (int)(1e3 * seconds)) < 0) return false;
  for (size_t i = 0; i < count; i++) ready[i] = watched[i].revents != 0;
  return true;
}

// A process that has closed its channel is already ending, so the kill does not change its status.
void process_kill(const process *p) {
  kill(-p->id, SIGKILL);
}

void process_stop(process *p, process_end *end) {
  int status = 0;
  char byte;
  siginfo_t pause = {0};
  waitid(P_PID, (id_t)p->id, &pause, WSTOPPED | WCONTINUED | WNOHANG);
  const ssize_t pending = recv(p->channel.socket, &byte, 1, MSG_PEEK | MSG_DONTWAIT);
  const bool had_ended = pending == 0 || (pending < 0 && errno != EAGAIN);
  process_kill(p);
  while (waitpid(p->id, &status, 0) < 0 && errno == EINTR) {
  }
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  *end = (process_end){.signal_name = signal ? strsignal(signal) : NULL,
                       .number = signal ? signal : WEXITSTATUS(status),
                       .is_memory_fault = signal == SIGSEGV || signal == SIGBUS,
                       .was_killed = had_ended && (signal == SIGKILL || signal == SIGTERM ||
                                                   signal == SIGINT || signal == SIGHUP),
                       .was_paused = pause.si_pid != 0};
  ssize_t length = pread(p->log, end->log, sizeof end->log - 1, 0);
  while (length > 0 && end->log[length - 1] == '\n') end->log[--length] = '\0';
  release(p);
}

static atomic_int pauses;

static void note_pause(int signal) {
  (void)signal;
  pauses++;
}

int process_pause_count(void) {
  return pauses;
}

bool process_attach(size_t shared_bytes, channel *to_parent, void **shared) {
  // If the parent died before this line, the channel is closed, and that ends the child too.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "kwhet");
  sigaction(SIGCONT, &(struct sigaction){.sa_handler = note_pause, .sa_flags = SA_RESTART}, NULL);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  // A compiler frees and allocates megabytes for each kernel. Keeping them saves page faults.
  mallopt(M_TRIM_THRESHOLD, 200 << 20);
  mallopt(M_TOP_PAD, 16 << 20);
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
  *to_parent = (channel){CHILD_SOCKET};
  *shared = map_shared(CHILD_MEMORY, shared_bytes);
  return *shared != NULL;
}

void process_clear_log(void) {
  if (ftruncate(STDERR_FILENO, 0) == 0) lseek(STDERR_FILENO, 0, SEEK_SET);
}

void process_exit(const char *reason) {
  if (reason) process_clear_log();
  if (reason) fprintf(stderr, "%s\n", reason);
  _exit(reason != NULL);
}
