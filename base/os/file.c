#include "base/os/file.h"

#include "base/os/native.h"

kw_status file_read(const char *path, size_t limit, text *out) {
  return file_read_from(path, 0, limit, out);
}

kw_status file_replace(const char *path, const void *bytes, size_t count) {
  char name[OS_PATH_ROOM];
  snprintf(name, sizeof name, "%s-XXXXXX", path);
  TRY(file_write_new(name, bytes, count));
  const kw_status status = file_rename(name, path);
  if (status) file_remove(name);
  return status;
}

kw_status file_move(const char *from, const char *to) {
  TRY(file_make_parents(to));
  return file_rename(from, to);
}
