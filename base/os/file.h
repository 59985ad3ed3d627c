// Whole files, and facts about them.
#ifndef KWHET_BASE_OS_FILE_H
#define KWHET_BASE_OS_FILE_H

#include <stdint.h>
#include <stdio.h>

#include "base/text.h"

typedef enum { FILE_ABSENT, FILE_REGULAR, FILE_PIPE, FILE_OTHER } file_kind;

typedef struct {
  file_kind kind;
  long long size;
  uint64_t identity;  // changes when the file is replaced
  uint64_t stamp;     // changes when the file is written or replaced; 0 if it is absent
} file_facts;

// Follows links.
file_facts file_inspect(const char *path);

// Appends a regular file of at most `limit` bytes to `out`.
kw_status file_read(const char *path, size_t limit, text *out);
// Likewise, but leaves out its first `offset` bytes.
kw_status file_read_from(const char *path, size_t offset, size_t limit, text *out);
// Creates the file if need be. The bytes go in one write, so that what several processes append
// never mingles.
kw_status file_append(const char *path, const void *bytes, size_t count);
// Writes a file that did not exist. `pattern` ends in XXXXXX, and becomes its path.
kw_status file_write_new(char *pattern, const void *bytes, size_t count);
// Writes a new file and moves it to `path`, so that no reader sees a part of it.
kw_status file_replace(const char *path, const void *bytes, size_t count);
// Moves a file within one file system, in the place of any that is there.
kw_status file_rename(const char *from, const char *to);
// Likewise, and creates the folders that lead to its new place.
kw_status file_move(const char *from, const char *to);
// Creates the folders that lead to `path`.
kw_status file_make_parents(const char *path);

// Standard C's functions take no UTF-8 on Windows, so these stand in for them. They set errno.

// As fopen, with the mode "rb", "w" or "wx". No line ends are translated.
FILE *file_open_stream(const char *path, const char *mode);
// A descriptor for reading, for a library that takes one; or -1.
int file_open_descriptor(const char *path);
bool file_remove(const char *path);

// Makes the first `size` bytes of a file readable at `*bytes`, until file_unmap.
kw_status file_map(const char *path, size_t size, void **bytes);
// Likewise for writing, with every process that maps the file seeing the same bytes. It is created
// or made longer if need be, and its room on the disk is taken at once.
kw_status file_share(const char *path, size_t size, void **bytes);
void file_unmap(void *bytes, size_t size);

#endif
