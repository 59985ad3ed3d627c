// The user events of a program. While one is open, a command may be waiting for the program itself,
// so the layer must neither wait for a queue nor make one command wait for another.
#ifndef KWHET_RUNTIME_LAYER_SERVE_GATES_H
#define KWHET_RUNTIME_LAYER_SERVE_GATES_H

#include <stdbool.h>

#include "runtime/layer/follow/driver.h"

void gates_install(cl_icd_dispatch *table);
// One that was set to an error stays open, since the failure would spread to whatever waits.
bool gates_are_open(void);

#endif
