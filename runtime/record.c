#include "runtime/record.h"

#include <string.h>

#include "base/os/file.h"
#include "base/os/path.h"
#include "runtime/catalog.h"

// `line` starts with a line feed, which is written only if the file's last line lacks one.
static kw_status append_if_new(const char *path, const text *line) {
  text old = {0};
  text_add(&old, "\n");
  const bool is_file = file_inspect(path).kind == FILE_REGULAR;
  kw_status status = is_file ? file_read(path, RECORD_MOST_BYTES, &old) : KW_OK;
  if (old.failed) status = FAIL_MEMORY();
  // Appending to a database, say, would damage it.
  if (!status && strlen(old.data) != old.length)
    status = FAIL(KW_SYSTEM, "%s is not a text file, and is left as it is", path);
  if (!status && !strstr(old.data, line->data)) {
    const size_t skip = old.data[old.length - 1] == '\n';
    status = file_append(path, line->data + skip, line->length - skip);
  }
  text_free(&old);
  return status;
}

kw_status record_add(const char *path, const char *kernel, const char *shape) {
  text line = {0};
  text_add(&line, "\n");
  if (catalog_is_path(kernel)) {
    path_add_absolute(kernel, &line);
  } else {
    text_add(&line, kernel);
  }
  text_printf(&line, "\t%s\n", shape);
  const kw_status status = line.failed ? FAIL_MEMORY() : append_if_new(path, &line);
  text_free(&line);
  return status;
}
