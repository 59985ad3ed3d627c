#include "base/os/thread.h"

#include <stdlib.h>

#include "base/os/windows/win32.h"

struct thread {
  HANDLE handle;
  void (*run)(void *context);
  void *context;
};

static DWORD WINAPI enter(void *own) {
  const thread *t = own;
  t->run(t->context);
  return 0;
}

kw_status thread_start(void (*run)(void *context), void *context, thread **out) {
  thread *t = malloc(sizeof *t);
  *out = NULL;
  if (!t) return FAIL_MEMORY();
  *t = (thread){.run = run, .context = context};
  t->handle = CreateThread(NULL, 0, enter, t, 0, NULL);
  if (t->handle) {
    *out = t;
    return KW_OK;
  }
  error_set("cannot start a thread: %s", win32_error());
  free(t);
  return KW_SYSTEM;
}

void thread_join(thread *t) {
  if (!t) return;
  WaitForSingleObject(t->handle, INFINITE);
  win32_close(t->handle);
  free(t);
}
