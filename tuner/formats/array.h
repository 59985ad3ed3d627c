// An array in the host's memory, as it is read from a file.
#ifndef KWHET_TUNER_FORMATS_ARRAY_H
#define KWHET_TUNER_FORMATS_ARRAY_H

#include "base/error.h"
#include "generator/elements.h"

enum { MOST_AXES = 64 };

// In C order. Set `type` and `most_bytes` in a zeroed one, and free `bytes`.
typedef struct {
  const element_type *type;
  size_t most_bytes;
  size_t rank, extents[MOST_AXES];
  size_t count, capacity;
  unsigned char *bytes;
  bool has_named_columns;  // several, and none was picked
} data_array;

// Makes room for `more` elements after the last. Messages call it `path`.
kw_status array_reserve(data_array *a, size_t more, const char *path);
// Refuses a count that could never be reserved.
kw_status array_check_count(const data_array *a, double count, const char *path);

#endif
