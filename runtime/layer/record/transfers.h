// Times the commands that move data.
#ifndef KWHET_RUNTIME_LAYER_RECORD_TRANSFERS_H
#define KWHET_RUNTIME_LAYER_RECORD_TRANSFERS_H

#include "runtime/layer/follow/driver.h"

void transfers_install(cl_icd_dispatch *table);

#endif
