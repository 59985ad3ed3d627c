#include "base/os/machine_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// Read access is enough for flock, so one file serves every user. In /tmp, Linux refuses O_CREAT
// on another user's file.
kw_status machine_lock_open(machine_lock *lock, const char *name) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "/tmp/%s", name);
  const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  lock->file = open(path, flags | O_CREAT | O_EXCL, 0444);
  if (lock->file >= 0) fchmod(lock->file, 0444);
  if (lock->file < 0 && errno == EEXIST) lock->file = open(path, flags);
  if (lock->file >= 0) return KW_OK;
  return FAIL(KW_SYSTEM, "cannot open the lock %s: %s", path, strerror(errno));
}

void machine_lock_close(machine_lock *lock) {
  close(lock->file);
}

void machine_lock_set(machine_lock *lock, lock_hold hold) {
  static const int operations[] = {LOCK_UN, LOCK_SH, LOCK_EX};
  while (flock(lock->file, operations[hold]) != 0 && errno == EINTR) {
  }
}

bool machine_lock_try(machine_lock *lock) {
  return flock(lock->file, LOCK_EX | LOCK_NB) == 0;
}
