#include "base/os/output_file.h"

#include <errno.h>

#include "base/memory.h"
#include "base/os/file.h"
#include "base/os/windows/win32.h"

FILE *output_open_stream(const char *path, text *resolved, text *draft) {
  const file_kind kind = file_inspect(path).kind;
  if (kind != FILE_REGULAR || !win32_add_real_path(path, resolved)) text_add(resolved, path);
  if (kind != FILE_REGULAR && kind != FILE_ABSENT) return file_open_stream(path, "w");
  // A file that is read-only, or that a spreadsheet holds open, could not be replaced at the end.
  HANDLE old =
      kind == FILE_REGULAR ? win32_open(path, GENERIC_WRITE | DELETE, OPEN_EXISTING, 0) : NULL;
  win32_close(old);
  if (kind == FILE_REGULAR && !old) {
    errno = EACCES;
    return NULL;
  }
  text_printf(draft, "%s.%lu.part", text_string(resolved), GetCurrentProcessId());
  return file_open_stream(must_have(draft->data), "w");
}
