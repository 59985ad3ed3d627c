#include "base/os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"

file_facts file_inspect(const char *path) {
  struct stat facts;
  if (stat(path, &facts) != 0) return (file_facts){.kind = FILE_ABSENT};
  const uint64_t parts[] = {facts.st_dev, facts.st_ino, (uint64_t)facts.st_size,
                            (uint64_t)facts.st_ctim.tv_sec, (uint64_t)facts.st_ctim.tv_nsec};
  const file_kind kind = S_ISREG(facts.st_mode)    ? FILE_REGULAR
                         : S_ISFIFO(facts.st_mode) ? FILE_PIPE
                                                   : FILE_OTHER;
  return (file_facts){kind, facts.st_size, hash_bytes(0, parts, 2 * sizeof *parts),
                      hash_bytes(0, parts, sizeof parts) | 1};
}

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

kw_status file_read_from(const char *path, size_t offset, size_t limit, text *out) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) return FAIL(KW_SYSTEM, "cannot read %s: %s", path, strerror(errno));
  if (offset) lseek(fd, (off_t)offset, SEEK_SET);
  const kw_status status = read_all(fd, path, limit, out);
  close(fd);
  return status;
}

kw_status file_append(const char *path, const void *bytes, size_t count) {
  const int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
  const bool written = fd >= 0 && write(fd, bytes, count) == (ssize_t)count;
  if (!written) error_set("cannot write %s: %s", path, strerror(errno));
  if (fd >= 0) close(fd);
  return written ? KW_OK : KW_SYSTEM;
}

kw_status file_write_new(char *pattern, const void *bytes, size_t count) {
  const int fd = mkostemp(pattern, O_CLOEXEC);
  FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
  const bool is_written = file && (count == 0 || fwrite(bytes, count, 1, file) == 1);
  if (file && !fclose(file) && is_written) return KW_OK;
  error_set("cannot write %s: %s", pattern, strerror(errno));
  if (fd >= 0) unlink(pattern);
  return KW_SYSTEM;
}

kw_status file_map(const char *path, size_t size, void **bytes) {
  const int fd = open(path, O_RDONLY | O_CLOEXEC);
  *bytes = fd < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
  if (*bytes == MAP_FAILED) error_set("cannot read %s: %s", path, strerror(errno));
  if (fd >= 0) close(fd);
  return *bytes == MAP_FAILED ? KW_SYSTEM : KW_OK;
}

kw_status file_share(const char *path, size_t size, void **bytes) {
  const int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  int error = fd < 0 ? errno : posix_fallocate(fd, 0, (off_t)size);
  *bytes = error ? NULL : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (*bytes == MAP_FAILED) error = errno;
  if (fd >= 0) close(fd);
  return error ? FAIL(KW_SYSTEM, "cannot write %s: %s", path, strerror(error)) : KW_OK;
}

void file_unmap(void *bytes, size_t size) {
  munmap(bytes, size);
}

FILE *file_open_stream(const char *path, const char *mode) {
  return fopen(path, mode);
}

int file_open_descriptor(const char *path) {
  return open(path, O_RDONLY);
}

bool file_remove(const char *path) {
  return remove(path) == 0;
}

kw_status file_rename(const char *from, const char *to) {
  return rename(from, to) ? FAIL(KW_SYSTEM, "cannot write %s: %s", to, strerror(errno)) : KW_OK;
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
