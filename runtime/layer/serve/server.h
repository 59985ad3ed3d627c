// Gives a program's launches their winners. A launch that gets none, for whatever reason, runs as
// the program gave it.
#ifndef KWHET_RUNTIME_LAYER_SERVE_SERVER_H
#define KWHET_RUNTIME_LAYER_SERVE_SERVER_H

#include "runtime/layer/follow/driver.h"

void server_install(cl_icd_dispatch *table);

#endif
