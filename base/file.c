#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static kw_status read_all(int fd, const char *path, size_t limit, text *out) {
  struct stat facts;
  if (fstat(fd, &facts) != 0 || !S_ISREG(facts.st_mode)) {
    return FAIL(KW_SYSTEM, "cannot read %s: it is not a regular file", path);
  }
  char block[16384];
  for (size_t total = 0; total <= limit && (size_t)facts.st_size <= limit;) {
    const ssize_t count = read(fd, block, sizeof block);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return FAIL(KW_SYSTEM, "cannot read %s: %s", path, strerror(errno));
    if (count == 0) return out->failed ? FAIL_MEMORY() : KW_OK;
    text_add_bytes(out, block, (size_t)count);
    total += (size_t)count;
  }
  return FAIL(KW_SYSTEM, "cannot read %s: it is larger than %zu MiB", path, limit >> 20);
}

kw_status file_read(const char *path, size_t limit, text *out) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) return FAIL(KW_SYSTEM, "cannot read %s: %s", path, strerror(errno));
  const kw_status status = read_all(fd, path, limit, out);
  close(fd);
  return status;
}

kw_status file_make_parents(const char *path) {
  char *folder = strdup(path);
  if (!folder) return FAIL_MEMORY();
  kw_status status = KW_OK;
  for (char *slash = strchr(folder, '/'); slash && !status; slash = strchr(slash + 1, '/')) {
    if (slash == folder) continue;
    *slash = '\0';
    if (mkdir(folder, 0777) != 0 && errno != EEXIST) {
      status = FAIL(KW_SYSTEM, "cannot create the folder %s: %s", folder, strerror(errno));
    }
    *slash = '/';
  }
  free(folder);
  return status;
}
