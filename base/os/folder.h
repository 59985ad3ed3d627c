// What a folder holds.
#ifndef KWHET_BASE_OS_FOLDER_H
#define KWHET_BASE_OS_FOLDER_H

#include "base/arena.h"

// The names of its regular files, in order. With `is_deep`, those below it follow too, as paths
// from it. A folder that cannot be read has none.
const char **folder_files(const char *folder, bool is_deep, arena *memory, size_t *count);

#endif
