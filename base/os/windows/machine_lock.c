#include "base/os/machine_lock.h"

#include <stdio.h>

#include "base/os/system.h"
#include "base/os/windows/win32.h"

// Every user may create a file in ProgramData and read another's, and that is enough to lock it.
kw_status machine_lock_open(machine_lock *lock, const char *name) {
  const char *folder = system_variable("ProgramData");
  char path[OS_PATH_ROOM];
  snprintf(path, sizeof path, "%s/%s", folder ? folder : "C:/ProgramData", name);
  lock->file = win32_open(path, GENERIC_READ, OPEN_ALWAYS, 0);
  return lock->file ? KW_OK : FAIL(KW_SYSTEM, "cannot open the lock %s: %s", path, win32_error());
}

void machine_lock_close(machine_lock *lock) {
  win32_close(lock->file);
}

// The lock is on the file's first byte. Holds would add up, so the last one is given up first.
void machine_lock_set(machine_lock *lock, lock_hold hold) {
  const DWORD flags = hold == HOLD_EXCLUSIVE ? LOCKFILE_EXCLUSIVE_LOCK : 0;
  UnlockFileEx(lock->file, 0, 1, 0, &(OVERLAPPED){0});
  if (hold != HOLD_NONE) LockFileEx(lock->file, flags, 0, 1, 0, &(OVERLAPPED){0});
}

bool machine_lock_try(machine_lock *lock) {
  const DWORD flags = LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY;
  return LockFileEx(lock->file, flags, 0, 1, 0, &(OVERLAPPED){0});
}
