// Makes a variant of several launches look like one command. The program gets the last launch's
// event, and the times before its end come from the first one's.
#ifndef KWHET_RUNTIME_LAYER_SERVE_EVENTS_H
#define KWHET_RUNTIME_LAYER_SERVE_EVENTS_H

#include <kwhet.h>
#include <stdbool.h>

#include "runtime/layer/follow/driver.h"

void events_install(cl_icd_dispatch *table);
// Runs a plan in the place of `call`. After a failure, none of the program's memory has changed.
// An independent call never waits for another one's scratch memory.
bool events_enqueue(kwhet_plan *plan, const kwhet_arg *args, const launch_call *call,
                    bool is_independent);

#endif
