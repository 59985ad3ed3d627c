#include "base/os/mutex.h"

#include <windows.h>

_Static_assert(sizeof(mutex) == sizeof(SRWLOCK), "a mutex is an SRWLOCK");

void mutex_open(mutex *m) {
  InitializeSRWLock((SRWLOCK *)m);
}

void mutex_close(mutex *m) {
  (void)m;
}

void mutex_lock(mutex *m) {
  AcquireSRWLockExclusive((SRWLOCK *)m);
}

void mutex_unlock(mutex *m) {
  ReleaseSRWLockExclusive((SRWLOCK *)m);
}
