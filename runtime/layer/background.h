// The layer under KWHET_TUNE=background. It serves what has a winner and records the rest, which a
// helper process tunes while the program goes on.
#ifndef KWHET_RUNTIME_LAYER_BACKGROUND_H
#define KWHET_RUNTIME_LAYER_BACKGROUND_H

#include "runtime/layer/follow/driver.h"

// Adds to a table that serves. It leaves that as it is if the helper cannot be had.
void background_install(cl_icd_dispatch *table, double seconds);

#endif
