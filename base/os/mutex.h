// A lock between the threads of one process.
#ifndef KWHET_BASE_OS_MUTEX_H
#define KWHET_BASE_OS_MUTEX_H

// MUTEX_UNLOCKED starts a static one.
#ifdef _WIN32
typedef struct {
  void *state;  // an SRWLOCK
} mutex;
#define MUTEX_UNLOCKED \
  { 0 }
#else
#include <pthread.h>
typedef pthread_mutex_t mutex;
#define MUTEX_UNLOCKED PTHREAD_MUTEX_INITIALIZER
#endif

void mutex_open(mutex *m);
void mutex_close(mutex *m);
void mutex_lock(mutex *m);
void mutex_unlock(mutex *m);

#endif
