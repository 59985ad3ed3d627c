// Running another program to its end, as a filter from text to text.
#ifndef KWHET_BASE_OS_PROGRAM_H
#define KWHET_BASE_OS_PROGRAM_H

#include "base/text.h"

typedef enum {
  PROGRAM_SUCCEEDED,
  PROGRAM_FAILED,   // its exit status was not 0
  PROGRAM_CRASHED,  // a signal ended it
  PROGRAM_TOO_SLOW,
  PROGRAM_WROTE_TOO_MUCH,
} program_outcome;

typedef struct {
  const char *const *words;  // its command line, ending with NULL; the first is on the search path
  const char *input;
  size_t most_bytes;  // of its output
  double most_seconds;
} program_call;

// Appends its standard output to `output`, and the start of its standard error to `log`. Fails only
// if it cannot be started.
kw_status program_run(const program_call *call, text *output, text *log, program_outcome *outcome);

#endif
