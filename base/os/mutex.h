// A lock between the threads of one process.
#ifndef KWHET_BASE_OS_MUTEX_H
#define KWHET_BASE_OS_MUTEX_H

#include <pthread.h>

typedef pthread_mutex_t mutex;

// Starts a static one.
#define MUTEX_UNLOCKED PTHREAD_MUTEX_INITIALIZER

static inline void mutex_open(mutex *m) {
  pthread_mutex_init(m, NULL);
}

static inline void mutex_close(mutex *m) {
  pthread_mutex_destroy(m);
}

static inline void mutex_lock(mutex *m) {
  pthread_mutex_lock(m);
}

static inline void mutex_unlock(mutex *m) {
  pthread_mutex_unlock(m);
}

#endif
