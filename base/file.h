// Reading whole files, and making folders.
#ifndef KWHET_BASE_FILE_H
#define KWHET_BASE_FILE_H

#include "base/text.h"

// Appends a regular file of at most `limit` bytes to `out`.
kw_status file_read(const char *path, size_t limit, text *out);
// Creates the folders that lead to `path`.
kw_status file_make_parents(const char *path);

#endif
