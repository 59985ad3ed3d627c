#include "base/os/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

#include "base/os/clock.h"

static atomic_int count;
static _Atomic double last_time;

// `timeout` and some shells deliver one request twice: to the process, and to its group.
static const double same_request_seconds = 0.1;

static void note(int signal) {
  (void)signal;
  const double time = os_seconds();
  if (count == 0 || time > last_time + same_request_seconds) count++;
  last_time = time;
}

void interrupts_catch(void) {
  const struct sigaction noting = {.sa_handler = note, .sa_flags = SA_RESTART};
  sigaction(SIGINT, &noting, NULL);
  sigaction(SIGTERM, &noting, NULL);
  // Past a limit on file size, a write should fail with an error, as on a full disk.
  signal(SIGXFSZ, SIG_IGN);
}

int interrupt_count(void) {
  return count;
}
