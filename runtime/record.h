// The file of KWHET_RECORD: a line for each kernel and shape that was planned, with a tab between.
#ifndef KWHET_RUNTIME_RECORD_H
#define KWHET_RUNTIME_RECORD_H

#include "base/error.h"

enum { RECORD_MOST_BYTES = 16 << 20 };

// Adds the line unless the file has it. A template's path is made absolute.
kw_status record_add(const char *path, const char *kernel, const char *shape);

#endif
