// The events whose callbacks have yet to return. PoCL 3.1 keeps an event locked while they run, and
// one may enqueue a command, or wait for a thread that does. So enqueueing asks nothing about them.
#ifndef KWHET_RUNTIME_LAYER_RECORD_CALLBACKS_H
#define KWHET_RUNTIME_LAYER_RECORD_CALLBACKS_H

#include "runtime/layer/follow/driver.h"

void callbacks_install(cl_icd_dispatch *table);
bool callbacks_are_due(cl_event event);

#endif
