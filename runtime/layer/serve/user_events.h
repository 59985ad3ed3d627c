// The user events of a program. While one is open, a command may be waiting for the program itself,
// so the layer must neither wait for a queue nor make one command wait for another.
#ifndef KWHET_RUNTIME_LAYER_SERVE_USER_EVENTS_H
#define KWHET_RUNTIME_LAYER_SERVE_USER_EVENTS_H

#include <stdbool.h>

#include "runtime/layer/follow/driver.h"

void user_events_install(cl_icd_dispatch *table);
// One that was set to an error stays open, since the failure would spread to whatever waits.
bool user_events_are_open(void);

#endif
