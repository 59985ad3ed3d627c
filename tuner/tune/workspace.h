// A temporary folder for one run's driver caches, which nothing else would ever trim.
#ifndef KWHET_TUNER_TUNE_WORKSPACE_H
#define KWHET_TUNER_TUNE_WORKSPACE_H

#include "base/text.h"

typedef struct {
  text path;
  int owner;  // a descriptor, locked for as long as the run lives
} workspace;

// Also points the drivers at the folder, so it must come before any OpenCL call, and removes the
// folders of runs that were killed. Call workspace_close whatever the outcome.
kw_status workspace_open(workspace *w);
void workspace_close(workspace *w);
// That of the open workspace.
const char *workspace_folder(void);
// Fails if the folder's disk is full, which makes builds fail through no fault of the variant.
kw_status workspace_check_room(void);

#endif
