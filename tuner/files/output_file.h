// A file that is replaced whole or not at all.
#ifndef KWHET_TUNER_FILES_OUTPUT_FILE_H
#define KWHET_TUNER_FILES_OUTPUT_FILE_H

#include <stdio.h>

#include "base/text.h"

typedef struct {
  FILE *stream;
  text path, draft;  // `draft` is empty if the stream goes straight to its place
} output_file;

// A NULL path, or "-", is standard output. Call output_close whatever the outcome.
kw_status output_open(output_file *out, const char *path);
// Puts the file in its place if `status` is KW_OK, else discards it.
kw_status output_close(output_file *out, kw_status status);

#endif
