#include "runtime/layer/record/snapshot.h"

#include <stdlib.h>

#include "base/os/file.h"

// What a small file takes on most disks.
enum { LEAST_FILE_BYTES = 4096 };

static bool has_file(const capture_argument *a, size_t number) {
  return a->same_as == number && a->kind != CAPTURED_NOTHING && a->kind != CAPTURED_SAMPLER;
}

uint64_t snapshot_bytes(const capture_argument *arguments, size_t count) {
  uint64_t bytes = (uint64_t)3 * LEAST_FILE_BYTES;
  for (size_t i = 0; i < count; i++)
    bytes += has_file(&arguments[i], i) ? arguments[i].bytes + LEAST_FILE_BYTES : 0;
  return bytes;
}

// Memory that the host may not read goes through a buffer that it may.
static cl_int read_hidden(const launch_call *call, cl_mem object, const capture_argument *a,
                          void *into, cl_event *done) {
  const size_t origin[3] = {0}, region[3] = {a->extents[0], a->extents[1], a->extents[2]};
  cl_context context = NULL;
  cl_event copied = NULL;
  cl_int code;
  below.clGetMemObjectInfo(object, CL_MEM_CONTEXT, sizeof(cl_context), (void *)&context, NULL);
  cl_mem copy = below.clCreateBuffer(context, CL_MEM_READ_WRITE, a->bytes, NULL, &code);
  if (code != CL_SUCCESS) return code;
  code = a->kind == CAPTURED_IMAGE
             ? below.clEnqueueCopyImageToBuffer(call->queue, object, copy, origin, region, 0,
                                                call->wait_count, call->wait_list, &copied)
             : below.clEnqueueCopyBuffer(call->queue, object, copy, 0, 0, a->bytes,
                                         call->wait_count, call->wait_list, &copied);
  if (code == CL_SUCCESS) {
    code =
        below.clEnqueueReadBuffer(call->queue, copy, CL_FALSE, 0, a->bytes, into, 1, &copied, done);
    below.clReleaseEvent(copied);
  }
  below.clReleaseMemObject(copy);
  return code;
}

static cl_int read_object(const launch_call *call, cl_mem object, const capture_argument *a,
                          void *into, cl_event *done) {
  const size_t origin[3] = {0}, region[3] = {a->extents[0], a->extents[1], a->extents[2]};
  cl_mem_flags flags = 0;
  below.clGetMemObjectInfo(object, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
  if (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY))
    return read_hidden(call, object, a, into, done);
  return a->kind == CAPTURED_IMAGE
             ? below.clEnqueueReadImage(call->queue, object, CL_FALSE, origin, region, 0, 0, into,
                                        call->wait_count, call->wait_list, done)
             : below.clEnqueueReadBuffer(call->queue, object, CL_FALSE, 0, a->bytes, into,
                                         call->wait_count, call->wait_list, done);
}

static bool save_argument(snapshot *s, const launch_call *call, const kernel_argument *given,
                          const capture_argument *a, const char *path) {
  void *file;
  if (a->kind == CAPTURED_VALUE) return !file_replace(path, given->bytes, given->size);
  if (file_share(path, a->bytes, &file)) return false;
  if (read_object(call, argument_handle(given), a, file, &s->copies[s->count]) != CL_SUCCESS) {
    file_unmap(file, a->bytes);
    return false;
  }
  s->files[s->count] = file;
  s->sizes[s->count++] = a->bytes;
  return true;
}

snapshot *snapshot_begin(const launch_call *call, const layer_kernel *kernel,
                         const capture_argument *arguments, const char *folder) {
  snapshot *s = calloc(1, sizeof *s);
  if (!s) return NULL;
  text path = {0};
  text_printf(&path, "%sarguments", folder);
  s->is_whole = !path.failed && !file_make_parents(path.data) &&
                !file_replace(path.data, arguments, kernel->argument_count * sizeof *arguments);
  for (size_t i = 0; s->is_whole && i < kernel->argument_count; i++) {
    if (!has_file(&arguments[i], i)) continue;
    text_free(&path);
    text_printf(&path, "%s%zu", folder, i);
    s->is_whole =
        !path.failed && save_argument(s, call, &kernel->arguments[i], &arguments[i], path.data);
  }
  text_free(&path);
  return s;
}

bool snapshot_has_ended(const snapshot *s) {
  for (size_t i = 0; i < s->count; i++) {
    if (event_status(s->copies[i]) > CL_COMPLETE) return false;
  }
  return true;
}

bool snapshot_close(snapshot *s) {
  bool is_saved = s->is_whole;
  for (size_t i = 0; i < s->count; i++) {
    const cl_int status = event_status(s->copies[i]);
    is_saved &= status == CL_COMPLETE;
    if (status <= CL_COMPLETE) file_unmap(s->files[i], s->sizes[i]);
    below.clReleaseEvent(s->copies[i]);
  }
  free(s);
  return is_saved;
}
