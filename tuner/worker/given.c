#include "tuner/worker/given.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const char *given_path(const worker *w, const gen_problem *problem, size_t arg, const char *kind) {
  if (strcmp(message_text(&w->greeting, "given_shape"), problem->shape) != 0) return NULL;
  return message_keyed(&w->greeting, kind, problem->args[arg].name);
}

void given_load(worker *w, const char *path, size_t bytes, cl_mem into) {
  if (bytes == 0) return;
  const int fd = open(path, O_RDONLY | O_CLOEXEC);
  void *data = fd < 0 ? MAP_FAILED : mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, fd, 0);
  if (data == MAP_FAILED) must(FAIL(KW_SYSTEM, "cannot read %s: %s", path, strerror(errno)));
  must_cl(clEnqueueWriteBuffer(w->queue, into, CL_TRUE, 0, bytes, data, 0, NULL, NULL),
          "copying the given data to the device");
  munmap(data, bytes);
  close(fd);
}

kw_status given_check(const worker *w, const gen_problem *problem) {
  for (size_t i = 0; i < problem->arg_count; i++) {
    if (problem->args[i].is_supplied && !given_path(w, problem, i, "given"))
      return FAIL(KW_UNSUPPORTED, "there is no data for '%s' at %s", problem->args[i].name,
                  problem->shape);
  }
  return KW_OK;
}
