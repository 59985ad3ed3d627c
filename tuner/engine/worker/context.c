#include "tuner/engine/worker/context.h"

#include "base/os/clock.h"
#include "base/os/file.h"

void worker_enter(worker *w, worker_phase phase) {
  w->activity->since = os_seconds();
  w->activity->phase = phase;
}

void worker_blame(worker *w, int item) {
  worker_enter(w, PHASE_CHECKING);
  if (item != w->activity->item) process_clear_log();
  w->activity->item = item;
}

void worker_use_device(worker *w, device_use use) {
  worker_enter(w, PHASE_QUEUED);
  device_lock_take(&w->lock, use);
  worker_enter(w, PHASE_CHECKING);
}

void worker_warn(worker *w, const char *format, ...) {
  va_list values;
  va_start(values, format);
  if (!w->warning.length) text_vprintf(&w->warning, format, values);
  va_end(values);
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

void worker_write(worker *w, cl_mem buffer, size_t bytes, const void *from) {
  must_cl(clEnqueueWriteBuffer(w->queue, buffer, CL_TRUE, 0, bytes, from, 0, NULL, NULL),
          "copying data to the device");
}

void worker_copy(worker *w, cl_mem from, cl_mem to, size_t bytes) {
  must_cl(clEnqueueCopyBuffer(w->queue, from, to, 0, 0, bytes, 0, NULL, NULL), "copying a buffer");
}

void worker_upload(worker *w, const char *path, size_t bytes, cl_mem into) {
  void *data;
  if (bytes == 0) return;
  must(file_map(path, bytes, &data));
  worker_write(w, into, bytes, data);
  file_unmap(data, bytes);
}

kw_status worker_require_data(const worker *w, const gen_problem *problem) {
  const char *name = user_data_lacks(&w->setup.data, problem);
  if (!name) return KW_OK;
  return FAIL(KW_UNSUPPORTED, "there is no data for '%s' at %s", name, problem->shape);
}
