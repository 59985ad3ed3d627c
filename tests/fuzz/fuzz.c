#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

size_t inputs_taken;

const char *as_file(const uint8_t *data, size_t size) {
  static int fd;
  static char path[32];
  if (!fd) fd = memfd_create("input", 0);
  REQUIRE(ftruncate(fd, 0) == 0 && pwrite(fd, data, size, 0) == (ssize_t)size);
  snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
  return path;
}

const char *as_string(const uint8_t *data, size_t size) {
  static text kept;
  text_free(&kept);
  text_add_bytes(&kept, (const char *)data, size);
  return kept.data;
}
