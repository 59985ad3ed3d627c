#include "base/os/mutex.h"

void mutex_open(mutex *m) {
  pthread_mutex_init(m, NULL);
}

void mutex_close(mutex *m) {
  pthread_mutex_destroy(m);
}

void mutex_lock(mutex *m) {
  pthread_mutex_lock(m);
}

void mutex_unlock(mutex *m) {
  pthread_mutex_unlock(m);
}
