// The file of KWHET_RECORD: a line for each kernel and shape that was planned, with a tab between.
#ifndef KWHET_RUNTIME_RECORD_H
#define KWHET_RUNTIME_RECORD_H

#include "base/hash_index.h"
#include "base/text.h"

enum { RECORD_MOST_BYTES = 16 << 20 };

// Other processes may append to the same file. Each addition reads only what is new in it.
typedef struct {
  text path;
  hash_index lines;  // those in its first `read_bytes`
  size_t read_bytes;
  uint64_t identity;
} record_file;

// Adds the line unless the file has it. A template's path is made absolute.
kw_status record_add(record_file *f, const char *kernel, const char *shape);
void record_close(record_file *f);

#endif
