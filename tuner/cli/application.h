// Plans made exactly as an application makes them, for the commands that show those.
#ifndef KWHET_TUNER_CLI_APPLICATION_H
#define KWHET_TUNER_CLI_APPLICATION_H

#include "runtime/handle.h"
#include "tuner/cli/context.h"

// A handle on the context's device and database, in an OpenCL context of its own. It records
// nothing.
kw_status application_open(const context *c, kwhet **out);

#endif
