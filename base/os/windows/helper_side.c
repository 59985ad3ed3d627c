// The helper process's side of base/os/helper.h.
#include <stdatomic.h>

#include "base/os/clock.h"
#include "base/os/helper.h"
#include "base/os/thread.h"
#include "base/os/windows/win32.h"

// A pipe can be waited for only by reading it, so it is looked at this often.
static const double watch_seconds = 0.05;

static atomic_bool is_dismissed;

static bool is_open(HANDLE pipe) {
  return PeekNamedPipe(pipe, NULL, 0, NULL, NULL, NULL);
}

// No child of the application's inherits the other end. The workers end with their jobs.
static void watch(void *pipe) {
  while (is_open(pipe)) os_sleep(watch_seconds);
  is_dismissed = true;
  os_sleep(HELPER_GRACE_SECONDS);
  TerminateProcess(GetCurrentProcess(), 1);
}

bool helper_attach(channel *to_application) {
  static thread *watcher;
  *to_application = (channel){GetStdHandle(STD_INPUT_HANDLE)};
  return is_open(to_application->socket) &&
         thread_start(watch, to_application->socket, &watcher) == KW_OK;
}

bool helper_is_dismissed(void) {
  return is_dismissed;
}
