// The rows of a recorded space, whatever their format: a text for each parameter, and a time.
#ifndef KWHET_TUNER_REPLAY_SHEET_H
#define KWHET_TUNER_REPLAY_SHEET_H

#include "generator/space.h"

typedef struct {
  const char *values[SPACE_MOST_PARAMS];  // NULL for a parameter that the row lacks
  double ms;                              // 0 for a failure
  size_t number;                          // among the file's rows, from 0
  size_t line;                            // 0 unless it is CSV
} sheet_row;

// Start with a zeroed one, and free `rows` and `memory`.
typedef struct {
  const char *path;
  const char *names[SPACE_MOST_PARAMS];
  size_t name_count;
  sheet_row *rows;
  size_t count;
  arena memory;
} sheet;

// A column for each parameter, and the times in the column "time_ms" or "time", or else in the
// last.
kw_status sheet_from_csv(sheet *s, const text *content);
// T4 results, or a Kernel Tuner cache. It may change `content`.
kw_status sheet_from_json(sheet *s, text *content);

#endif
