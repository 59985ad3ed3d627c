// Gives a program's launches their winners. A launch that gets none, for whatever reason, runs as
// the program gave it.
#ifndef KWHET_RUNTIME_LAYER_SERVE_SERVER_H
#define KWHET_RUNTIME_LAYER_SERVE_SERVER_H

#include "runtime/layer/follow/driver.h"

void server_install(cl_icd_dispatch *table);

typedef enum {
  SERVED_WINNER,   // which has been enqueued
  SERVED_NOTHING,  // and tuning might change that
  SERVED_VERDICT,  // these sizes have been tuned, and the program's own kernel is to run
} serving;

serving server_try(const launch_call *call);

#endif
