// A fully measured search space, read from a file. Combinations without a row are not valid.
#ifndef KWHET_TUNER_FORMATS_RECORDINGS_RECORDING_H
#define KWHET_TUNER_FORMATS_RECORDINGS_RECORDING_H

#include "base/hash_index.h"
#include "generator/space.h"

typedef struct {
  space space;      // refers to this recording, which must not move
  point *points;    // in the order of the rows
  double *ms;       // 0 for a failure
  size_t *numbers;  // of each among the file's rows, from 0
  size_t count;
  hash_index rows;  // by point_hash
} recording;

// CSV, T4 or a Kernel Tuner cache, gzipped or not. Call recording_free whatever the outcome.
// A file whose objective is not a time is refused, unless `by_time`.
kw_status recording_read(const char *path, bool by_time, recording *out);
void recording_free(recording *r);

#endif
