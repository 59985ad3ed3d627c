// The rows of a recorded space, whatever their format: a text for each parameter, and a time.
#ifndef KWHET_TUNER_FORMATS_RECORDINGS_ROWS_H
#define KWHET_TUNER_FORMATS_RECORDINGS_ROWS_H

#include "generator/space.h"

typedef struct {
  const char *values[SPACE_MOST_PARAMS];  // NULL for a parameter that the row lacks
  double ms;                              // 0 for a failure
  size_t number;                          // among the file's rows, from 0
  size_t line;                            // 0 unless it is CSV
} recorded_row;

// Start with a zeroed one, and free `rows` and `memory`.
typedef struct {
  const char *path;
  bool by_time;  // whatever the file's objective
  const char *names[SPACE_MOST_PARAMS];
  size_t name_count;
  recorded_row *rows;
  size_t count;
  arena memory;
} recorded_rows;

// A column for each parameter, and the times in the column "time_ms" or "time", or else in the
// last.
kw_status rows_from_csv(recorded_rows *s, const text *content);
// T4 results, or a Kernel Tuner cache. It may change `content`.
kw_status rows_from_json(recorded_rows *s, text *content);

#endif
