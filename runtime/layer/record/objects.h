// Tells which of a kernel's arguments are memory objects and samplers. Most programs are built
// without information on their arguments, so the layer keeps a list of all such objects.
#ifndef KWHET_RUNTIME_LAYER_RECORD_OBJECTS_H
#define KWHET_RUNTIME_LAYER_RECORD_OBJECTS_H

#include "runtime/layer/follow/kernels.h"

void objects_install(cl_icd_dispatch *table);
// Fills in one description for each argument. There are at most GEN_MOST_ARGS.
void objects_describe(const layer_kernel *kernel, capture_argument *out);

#endif
