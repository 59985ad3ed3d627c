// The helper process's side of base/os/helper.h.
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/os/clock.h"
#include "base/os/helper.h"
#include "base/os/posix/helper_socket.h"
#include "base/os/thread.h"

static atomic_bool is_dismissed;
static struct pollfd watched[2];

// The application is watched too, since a child that it has forked may keep the channel open.
static void watch(void *unused) {
  (void)unused;
  while (poll(watched, COUNT_OF(watched), -1) <= 0) {
  }
  is_dismissed = true;
  os_sleep(HELPER_GRACE_SECONDS);
  kill(-getpid(), SIGKILL);
}

bool helper_attach(channel *to_application) {
  static thread *watcher;
  struct ucred peer;
  if (getsockopt(HELPER_SOCKET, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}))
    return false;
  syscall(SYS_close_range, HELPER_SOCKET + 1, ~0U, 0);
  fcntl(HELPER_SOCKET, F_SETFD, FD_CLOEXEC);
  watched[0] = (struct pollfd){HELPER_SOCKET, POLLRDHUP, 0};
  watched[1] = (struct pollfd){(int)syscall(SYS_pidfd_open, peer.pid, 0), POLLIN, 0};
  *to_application = (channel){HELPER_SOCKET};
  return thread_start(watch, NULL, &watcher) == KW_OK;
}

bool helper_is_dismissed(void) {
  return is_dismissed;
}
