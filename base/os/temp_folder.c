#include "base/os/temp_folder.h"

#include "base/os/file.h"

kw_status temp_folder_write(const temp_folder *f, const void *bytes, size_t count, text *path) {
  char name[OS_PATH_ROOM];
  snprintf(name, sizeof name, "%s/data-XXXXXX", f->path.data);
  if (file_write_new(name, bytes, count))
    return FAIL(KW_SYSTEM, "%s; make room, or set " OS_TEMP_VARIABLE, error_text());
  text_add(path, name);
  return KW_OK;
}
