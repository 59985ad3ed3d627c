#include "tuner/worker/turns.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

// Read access is enough for flock, so one file serves every user. In /tmp, Linux refuses O_CREAT
// on another user's file.
static kw_status open_lock(const char *stem, const char *ending, int *fd) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s.%s", stem, ending);
  const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  *fd = open(path, flags | O_CREAT | O_EXCL, 0444);
  if (*fd >= 0) fchmod(*fd, 0444);
  if (*fd < 0 && errno == EEXIST) *fd = open(path, flags);
  return *fd < 0 ? FAIL(KW_SYSTEM, "cannot open the lock %s: %s", path, strerror(errno)) : KW_OK;
}

kw_status turns_open(turns *t, const char *stem, bool on_cpu) {
  *t = (turns){.held = LOCK_UN, .on_cpu = on_cpu};
  TRY(open_lock(stem, "lock", &t->device));
  return open_lock(stem, "gate", &t->gate);
}

static void lock(int fd, int how) {
  while (flock(fd, how) != 0 && errno == EINTR) {
  }
}

// Whoever waits for the device holds the gate, so a stream of compiles cannot starve timing.
void turns_take(turns *t, turn_kind kind) {
  static const int cpu_locks[] = {LOCK_UN, LOCK_SH, LOCK_SH, LOCK_EX};
  static const int gpu_locks[] = {LOCK_UN, LOCK_UN, LOCK_EX, LOCK_EX};
  const int wanted = (t->on_cpu ? cpu_locks : gpu_locks)[kind];
  if (wanted == t->held) return;
  lock(t->device, LOCK_UN);
  t->held = wanted;
  if (wanted == LOCK_UN) return;
  lock(t->gate, LOCK_EX);
  lock(t->device, wanted);
  lock(t->gate, LOCK_UN);
}
