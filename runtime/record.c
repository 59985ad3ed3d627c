#include "runtime/record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "runtime/catalog.h"

// `line` starts with a line feed, which is written only if the file's last line lacks one. It is
// one write, so that the lines of several processes never mingle.
static kw_status append_if_new(int fd, const char *path, const text *line) {
  struct stat facts;
  text old = {0};
  text_add(&old, "\n");
  const bool is_file = fstat(fd, &facts) == 0 && S_ISREG(facts.st_mode);
  kw_status status = is_file ? file_read(path, RECORD_MOST_BYTES, &old) : KW_OK;
  if (old.failed) status = FAIL_MEMORY();
  // Appending to a database, say, would damage it.
  if (!status && strlen(old.data) != old.length)
    status = FAIL(KW_SYSTEM, "%s is not a text file, and is left as it is", path);
  if (!status && !strstr(old.data, line->data)) {
    const size_t skip = old.data[old.length - 1] == '\n';
    if (write(fd, line->data + skip, line->length - skip) != (ssize_t)(line->length - skip))
      status = FAIL(KW_SYSTEM, "cannot write %s: %s", path, strerror(errno));
  }
  text_free(&old);
  return status;
}

kw_status record_add(const char *path, const char *kernel, const char *shape) {
  const int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
  if (fd < 0) return FAIL(KW_SYSTEM, "cannot write %s: %s", path, strerror(errno));
  char *folder = catalog_is_path(kernel) && kernel[0] != '/' ? getcwd(NULL, 0) : NULL;
  text line = {0};
  text_printf(&line, "\n%s%s%s\t%s\n", folder ? folder : "", folder ? "/" : "", kernel, shape);
  const kw_status status = line.failed ? FAIL_MEMORY() : append_if_new(fd, path, &line);
  text_free(&line);
  free(folder);
  close(fd);
  return status;
}
