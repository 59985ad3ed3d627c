#include "tuner/engine/worker/context.h"

#include "base/os/clock.h"
#include "base/os/file.h"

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

cl_mem worker_allocate(worker *w, size_t bytes) {
  cl_int code;
  cl_mem buffer = clCreateBuffer(w->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
  must_cl(code, "allocating a buffer");
  return buffer;
}

void worker_read(worker *w, cl_mem buffer, size_t offset, size_t bytes, void *into) {
  must_cl(clEnqueueReadBuffer(w->queue, buffer, CL_TRUE, offset, bytes, into, 0, NULL, NULL),
          "reading a buffer");
}

void worker_upload(worker *w, const char *path, size_t bytes, cl_mem into) {
  void *data;
  if (bytes == 0) return;
  must(file_map(path, bytes, &data));
  must_cl(clEnqueueWriteBuffer(w->queue, into, CL_TRUE, 0, bytes, data, 0, NULL, NULL),
          "copying the given data to the device");
  file_unmap(data, bytes);
}

kw_status worker_require_data(const worker *w, const gen_problem *problem) {
  const char *name = user_data_lacks(&w->setup.data, problem);
  if (!name) return KW_OK;
  return FAIL(KW_UNSUPPORTED, "there is no data for '%s' at %s", name, problem->shape);
}
