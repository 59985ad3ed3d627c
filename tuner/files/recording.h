// A fully measured search space, read from a file. Combinations without a row are not valid.
#ifndef KWHET_TUNER_FILES_RECORDING_H
#define KWHET_TUNER_FILES_RECORDING_H

#include "generator/space.h"
#include "tuner/support/index.h"

typedef struct {
  space space;    // refers to this recording, which must not move
  point *points;  // in the order of the rows
  double *ms;     // 0 for a failure
  size_t count;
  hash_index rows;  // by point_hash
} recording;

// A CSV file has a column for each parameter, and the times in the column "time_ms" or "time", or
// else in the last. An empty time is a failure. Call recording_free whatever the outcome.
kw_status recording_read(const char *path, recording *out);
void recording_free(recording *r);

#endif
