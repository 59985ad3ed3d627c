#include "tuner/engine/worker/user_data.h"

#include "base/os/file.h"

void user_data_upload(worker *w, const char *path, size_t bytes, cl_mem into) {
  void *data;
  if (bytes == 0) return;
  must(file_map(path, bytes, &data));
  must_cl(clEnqueueWriteBuffer(w->queue, into, CL_TRUE, 0, bytes, data, 0, NULL, NULL),
          "copying the given data to the device");
  file_unmap(data, bytes);
}

kw_status user_data_require(const worker *w, const gen_problem *problem) {
  const char *name = user_data_lacks(&w->setup.data, problem);
  return name ? FAIL(KW_UNSUPPORTED, "there is no data for '%s' at %s", name, problem->shape)
              : KW_OK;
}
