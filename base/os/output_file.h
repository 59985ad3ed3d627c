// A file that is replaced whole or not at all.
#ifndef KWHET_BASE_OS_OUTPUT_FILE_H
#define KWHET_BASE_OS_OUTPUT_FILE_H

#include <stdio.h>

#include "base/text.h"

typedef struct {
  FILE *stream;
  text path, draft;  // `draft` is the temporary file; empty if `path` is written directly
} output_file;

// A NULL path, or "-", is standard output. Call output_close whatever the outcome.
kw_status output_open(output_file *out, const char *path);
// Fails if anything so far could not be written.
kw_status output_flush(output_file *out);
// Puts the file in its place if `status` is KW_OK, else discards it.
kw_status output_close(output_file *out, kw_status status);

// Fails as output_open would, and leaves nothing behind.
kw_status output_check(const char *path);

// The part of output_open that each system has its own of. A link is followed, and a pipe or device
// is written as it is, without a draft. A failure gives NULL and sets errno.
FILE *output_open_stream(const char *path, text *resolved, text *draft);

#endif
