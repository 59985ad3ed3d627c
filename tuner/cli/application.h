// Plans made exactly as an application makes them, for the commands that show those.
#ifndef KWHET_TUNER_CLI_APPLICATION_H
#define KWHET_TUNER_CLI_APPLICATION_H

#include <jansson.h>

#include "runtime/handle.h"
#include "tuner/cli/context.h"

// A handle on the context's device and database, in an OpenCL context of its own. It records
// nothing. `t` is the kernel's template, as context_load gives it.
kw_status application_open(const context *c, const char *kernel, const gen_template *t,
                           kwhet **out);
// A plan on a handle of its own.
kw_status application_plan(const context *c, const char *kernel, const gen_template *t,
                           const char *shape, kwhet_plan **out);
// What it is, and why; null for no plan.
json_t *application_plan_json(const kwhet_plan *plan);

#endif
