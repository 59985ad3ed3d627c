// An array in the host's memory, as it is read from a file.
#ifndef KWHET_TUNER_FORMATS_ARRAY_H
#define KWHET_TUNER_FORMATS_ARRAY_H

#include "base/error.h"
#include "generator/elements.h"

enum { MOST_AXES = 64 };
enum { WARNING_OF_TITLES, WARNING_OF_ROUNDING, ARRAY_WARNINGS };

// In C order. Set `type` and `most_bytes` in a zeroed one, and free `bytes`.
typedef struct {
  const element_type *type;
  size_t most_bytes;
  size_t rank, extents[MOST_AXES];
  size_t count, capacity;
  unsigned char *bytes;
  bool has_named_columns;              // several, and none was picked
  char warnings[ARRAY_WARNINGS][400];  // for the user; empty if there is none of that kind
} data_array;

// Makes room for `more` elements after the last. Messages call it `path`.
kw_status array_reserve(data_array *a, size_t more, const char *path);
// Keeps the error text as the warning of that kind, unless there is one already.
void array_warn(data_array *a, int kind);
// Whether a float that was stored for `value` has lost whole units of it, or all of it.
bool array_has_rounded(const data_array *a, size_t position, numeric value);
// Warns of that. The error text says which value it is, and where.
void array_warn_of_rounding(data_array *a, size_t position);
// Refuses a count that could never be reserved.
kw_status array_check_count(const data_array *a, double count, const char *path);

#endif
