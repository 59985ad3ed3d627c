// Records a program's launches: how long they take, and a few of each kind with their data.
#ifndef KWHET_RUNTIME_LAYER_RECORD_RECORDER_H
#define KWHET_RUNTIME_LAYER_RECORD_RECORDER_H

#include "runtime/layer/follow/driver.h"

// Installs nothing unless `folder` is a recording that this release has begun.
void recorder_install(cl_icd_dispatch *table, const char *folder);

#endif
