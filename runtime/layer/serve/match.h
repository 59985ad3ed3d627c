// Whether a launch is the one that a winner was tuned for, in all that the winner assumes.
#ifndef KWHET_RUNTIME_LAYER_SERVE_MATCH_H
#define KWHET_RUNTIME_LAYER_SERVE_MATCH_H

#include "runtime/layer/serve/offers.h"

// What differs, as a phrase that needs no freeing; or NULL, and then `args` has the arguments of
// the offer's template. Overlaps within a buffer, and the formats of images and samplers, are left
// to the launcher.
const char *match_launch(const offer *o, const layer_kernel *kernel, cl_kernel handle,
                         const capture_geometry *geometry, kwhet_arg args[GEN_MOST_ARGS]);

#endif
