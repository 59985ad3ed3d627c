// `kwhet exec --verify`: runs the program's own kernel and the winner on copies of what they write,
// and compares those. It waits for the device.
#ifndef KWHET_RUNTIME_LAYER_SERVE_VERIFY_H
#define KWHET_RUNTIME_LAYER_SERVE_VERIFY_H

#include "runtime/layer/serve/offers.h"

// Whether the two agree within rounding. The error text says how well, or where they do not.
bool verify_offer(const offer *o, const layer_kernel *kernel, const launch_call *call,
                  const kwhet_arg *args);

#endif
