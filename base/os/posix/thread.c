#include "base/os/thread.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

struct thread {
  pthread_t id;
  void (*run)(void *context);
  void *context;
};

static void *enter(void *own) {
  const thread *t = own;
  t->run(t->context);
  return NULL;
}

kw_status thread_start(void (*run)(void *context), void *context, thread **out) {
  thread *t = malloc(sizeof *t);
  *out = NULL;
  if (!t) return FAIL_MEMORY();
  *t = (thread){.run = run, .context = context};
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int error = pthread_create(&t->id, NULL, enter, t);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (error) free(t);
  if (!error) *out = t;
  return error ? FAIL(KW_SYSTEM, "cannot start a thread: %s", strerror(error)) : KW_OK;
}

void thread_join(thread *t) {
  if (t) pthread_join(t->id, NULL);
  free(t);
}
