// A private temporary folder that does not outlast its process for long: if that is killed, the
// next one to open such a folder removes it.
#ifndef KWHET_BASE_OS_TEMP_FOLDER_H
#define KWHET_BASE_OS_TEMP_FOLDER_H

#include "base/os/native.h"
#include "base/text.h"

// With less room than this, a driver cannot be trusted to finish a build.
enum { TEMP_LEAST_ROOM_BYTES = 1 << 22 };

typedef struct {
  text path;        // empty unless it is open
  os_handle owner;  // a file in it, which is locked for as long as the process lives
} temp_folder;

// Takes a zeroed struct. Call temp_folder_close afterwards, even after a failure.
kw_status temp_folder_open(temp_folder *f);
// Likewise in that folder, and not in the system's.
kw_status temp_folder_open_in(temp_folder *f, const char *root);
// Removes it with all that it holds.
void temp_folder_close(temp_folder *f);

// Writes a new file in the folder, and appends its path to `path`.
kw_status temp_folder_write(const temp_folder *f, const void *bytes, size_t count, text *path);
// Fails if the folder's disk is full.
kw_status temp_folder_check_room(const temp_folder *f);

#endif
