#include "base/os/windows/listing.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/memory.h"
#include "base/os/windows/win32.h"

static int by_name(const void *a, const void *b) {
  return strcmp(((const listing_entry *)a)->name, ((const listing_entry *)b)->name);
}

const char *listing_path(const char *folder, const char *name, arena *memory) {
  text path = {0};
  text_printf(&path, "%s/%s", folder, name);
  return must_keep_text(memory, &path);
}

listing_entry *listing_of(const char *folder, arena *memory, size_t *count) {
  listing_entry *all = NULL;
  wide_path pattern;
  WIN32_FIND_DATAW found;
  *count = 0;
  if (!wide_path_of(listing_path(folder, "*", memory), &pattern)) return NULL;
  HANDLE search = FindFirstFileW(pattern.text, &found);
  if (search == INVALID_HANDLE_VALUE) return NULL;
  do {
    if (!wcscmp(found.cFileName, L".") || !wcscmp(found.cFileName, L"..")) continue;
    text name = {0};
    text_add_wide(&name, found.cFileName);
    // Files that OneDrive keeps are reparse points too, but stand for no other name.
    const bool is_link = (found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) &&
                         IsReparseTagNameSurrogate(found.dwReserved0);
    const bool is_folder = found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    APPEND(all, *count, (listing_entry){must_keep_text(memory, &name), is_folder, is_link});
  } while (FindNextFileW(search, &found));
  FindClose(search);
  if (all) qsort(all, *count, sizeof *all, by_name);
  return all;
}
