#include "base/os/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/os/clock.h"
#include "base/os/path.h"
#include "base/os/posix/helper_socket.h"

// Ample for posix_spawn, and for the dynamic linker's first call of it.
enum { STACK_BYTES = 1 << 18 };

kw_status helper_program_open(helper_program *p, const char *path) {
  path_add_absolute(path, &p->path);
  for (char **entry = environ; entry && *entry; entry++)
    text_add_bytes(&p->environment, *entry, strlen(*entry) + 1);
  return p->path.failed || p->environment.failed ? FAIL_MEMORY() : KW_OK;
}

// NULL if memory runs out.
static char **list_entries(const text *environment) {
  size_t count = 0;
  for (size_t at = 0; at < environment->length; at++) count += !environment->data[at];
  char **all = (char **)calloc(count + 1, sizeof *all);
  for (size_t i = 0, at = 0; all && i < count; at += strlen(all[i++]) + 1)
    all[i] = environment->data + at;
  return all;
}

typedef struct {
  char *words[3], **environment;
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  pid_t id;
  int error;
} spawning;

static int spawn_and_end(void *context) {
  spawning *s = context;
  s->error = posix_spawn(&s->id, *s->words, &s->actions, &s->attributes, s->words, s->environment);
  return 0;
}

// glibc's other name for clone. ThreadSanitizer takes any call by the usual one for a fork.
extern __typeof__(clone) clone_directly __asm__("__clone");

// A child that is cloned without a signal sends no SIGCHLD, and the application's wait() passes it
// over. Running a program would undo that, so this one only starts the helper and ends. It borrows
// the memory of the calling thread, which is suspended meanwhile. Returns an errno.
static int spawn_unseen(spawning *s) {
  char *stack = malloc(STACK_BYTES);
  if (!stack) return ENOMEM;
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  s->error = EINTR;
  const pid_t child = clone_directly(spawn_and_end, stack + STACK_BYTES, CLONE_VM | CLONE_VFORK, s);
  const int error = child < 0 ? errno : s->error;
  if (child > 0) waitpid(child, NULL, (int)__WCLONE);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  free(stack);
  return error;
}

// The helper gets a process group of its own, and the usual handling of signals. Returns an errno.
static int spawn(const helper_program *p, const char *word, int socket, pid_t *id) {
  spawning s = {.words = {p->path.data, (char *)word}, list_entries(&p->environment)};
  if (!s.environment) return ENOMEM;
  sigset_t none, all;
  sigemptyset(&none);
  sigfillset(&all);
  posix_spawn_file_actions_init(&s.actions);
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
    posix_spawn_file_actions_addopen(&s.actions, stream, "/dev/null", O_RDWR, 0);
  posix_spawn_file_actions_adddup2(&s.actions, socket, HELPER_SOCKET);
  posix_spawnattr_init(&s.attributes);
  posix_spawnattr_setsigmask(&s.attributes, &none);
  posix_spawnattr_setsigdefault(&s.attributes, &all);
  posix_spawnattr_setflags(&s.attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  const int error = spawn_unseen(&s);
  posix_spawnattr_destroy(&s.attributes);
  posix_spawn_file_actions_destroy(&s.actions);
  free((void *)s.environment);
  *id = s.id;
  return error;
}

// An application may have closed its standard streams, whose numbers a socket must not take.
kw_status helper_start(helper *h, const helper_program *p, const char *word) {
  int ends[2];
  int error = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ? errno : 0;
  if (error) return FAIL(KW_SYSTEM, "cannot run %s: %s", p->path.data, strerror(error));
  for (size_t i = 0; i < COUNT_OF(ends); i++) {
    const int low = ends[i];
    ends[i] = fcntl(low, F_DUPFD_CLOEXEC, HELPER_SOCKET + 1);
    if (ends[i] < 0) error = errno;
    close(low);
  }
  *h = (helper){.channel = {ends[0]}};
  if (!error) error = spawn(p, word, ends[1], &h->id);
  if (ends[1] >= 0) close(ends[1]);
  if (error && ends[0] >= 0) close(ends[0]);
  return error ? FAIL(KW_SYSTEM, "cannot run %s: %s", p->path.data, strerror(error)) : KW_OK;
}

// Its id is not reused while it lives, which it does while its end of the channel is open.
void helper_stop(helper *h) {
  const double deadline = os_seconds() + HELPER_MOST_STOP_SECONDS;
  bool has_ended = false;
  shutdown(h->channel.socket, SHUT_WR);
  for (double left; !has_ended && (left = deadline - os_seconds()) > 0;) {
    char unread[4096];
    if (channel_wait(h->channel, left))
      has_ended = recv(h->channel.socket, unread, sizeof unread, 0) <= 0;
  }
  if (!has_ended) kill(-h->id, SIGKILL);
  close(h->channel.socket);
}
