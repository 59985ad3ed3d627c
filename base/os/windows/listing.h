// The entries of one folder, for the command.
#ifndef KWHET_BASE_OS_WINDOWS_LISTING_H
#define KWHET_BASE_OS_WINDOWS_LISTING_H

#include "base/arena.h"

typedef struct {
  const char *name;
  bool is_folder, is_link;
} listing_entry;

// In the order of their names, and without `.` and `..`. The caller frees the array, and the names
// are in `memory`. A folder that cannot be read has none.
listing_entry *listing_of(const char *folder, arena *memory, size_t *count);
// The path of `name` in `folder`.
const char *listing_path(const char *folder, const char *name, arena *memory);

#endif
