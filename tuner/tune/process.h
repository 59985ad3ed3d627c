// One worker process, as the tuner sees it. A zeroed one is not running.
#ifndef KWHET_TUNER_TUNE_PROCESS_H
#define KWHET_TUNER_TUNE_PROCESS_H

#include <sys/types.h>

#include "tuner/worker/protocol.h"

typedef struct {
  pid_t pid;
  int socket;
  int log;  // holds its standard error
  worker_page *page;
} process;

// Spawns this program again. A forked copy would inherit a driver that no longer works.
// `wrapper` is NULL, or at most 12 words and a NULL that go before the program.
kw_status process_start(process *p, const char *const *wrapper);
// Kills the process and all that it started. If `cause` is not NULL, the process has closed its
// socket, and why it ended is appended.
void process_stop(process *p, text *cause);

#endif
