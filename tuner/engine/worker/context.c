#include "tuner/engine/worker/context.h"

#include "base/os/clock.h"

void worker_enter(worker *w, worker_phase phase) {
  w->activity->since = os_seconds();
  w->activity->phase = phase;
}

void worker_blame(worker *w, int item) {
  worker_enter(w, PHASE_CHECKING);
  w->activity->item = item;
}

void worker_use_device(worker *w, device_use use) {
  worker_enter(w, PHASE_WAITING);
  device_lock_take(&w->lock, use);
  worker_enter(w, PHASE_CHECKING);
}

// No exit handler runs, because after a fault a driver's own clean-up can hang.
void must(kw_status status) {
  if (status) process_exit(error_text());
}

void must_cl(cl_int code, const char *doing) {
  must(opencl_check(code, doing));
}
