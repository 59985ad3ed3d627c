// The launches of one call on their way into a queue, each waiting for the one before.
#ifndef KWHET_RUNTIME_CHAIN_H
#define KWHET_RUNTIME_CHAIN_H

#include "runtime/launcher.h"

typedef struct {
  const launcher_call *call;
  const gen_variant *variant;
  const cl_kernel *kernels;  // one for each launch, with its constant arguments already set
  bool linked;               // by events, because the queue is out of order
  cl_uint wait_count;
  const cl_event *wait_list;
  cl_event last;  // owned; NULL if the last command has no event
} chain;

// Checks the call's queue and events. Set the first three fields of a zeroed chain before this.
kw_status chain_start(chain *c, cl_device_id device);
// With `needs_event`, `last` is set on success.
kw_status chain_enqueue(chain *c, bool needs_event);

#endif
