// Showing the engine's events as they come, with a live line if standard error is a terminal.
#ifndef KWHET_TUNER_CLI_TUNE_PROGRESS_H
#define KWHET_TUNER_CLI_TUNE_PROGRESS_H

#include "tuner/engine/request.h"

// Set the first two fields in a zeroed one.
typedef struct {
  const tune_request *request;
  bool prints_each;    // print each problem's summary to standard output
  bool is_of_program;  // the caller names each kernel, and sums all up at the end
  bool has_live_line;
} progress_display;

// It also passes Ctrl-C on to the engine: the first asks it to stop soon, and the second at once.
tune_observer progress_observer(progress_display *display);
void progress_clear(progress_display *display);
// In a few words.
const char *progress_activity(tune_activity activity);

#endif
