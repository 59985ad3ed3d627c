// Records a program's launches: how long they take, and a few of each kind with their data.
#ifndef KWHET_RUNTIME_LAYER_RECORD_RECORDER_H
#define KWHET_RUNTIME_LAYER_RECORD_RECORDER_H

#include "runtime/layer/follow/programs.h"

// Installs nothing unless `folder` is a recording that this release has begun.
void recorder_install(cl_icd_dispatch *table, const char *folder);

// Its parts, for a mode that serves too. They need an open recording, and its objects and timings.
cl_int recorder_launch(const launch_call *call);
void recorder_note_build(double seconds);
void recorder_note_binary(layer_build *build, uint64_t hash);

#endif
