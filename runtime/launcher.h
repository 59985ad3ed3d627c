// The one path from a built variant to the queue, for applications and for the tuner alike.
#ifndef KWHET_RUNTIME_LAUNCHER_H
#define KWHET_RUNTIME_LAUNCHER_H

#include <kwhet.h>

#include "generator/problem.h"
#include "generator/variant.h"
#include "runtime/device.h"

typedef struct launcher launcher;

typedef struct {
  const gen_problem *problem;  // this and `variant` must outlive the launcher
  const gen_variant *variant;
  const device_info *device;
  cl_context context;
  cl_program program;
  const char *suffix;  // ends each kernel's name in `program`; may be NULL
  // One for each of the variant's; if NULL, the launcher makes its own. Whoever lends them lets one
  // queue finish before using another.
  const cl_mem *scratch;
} launcher_parts;

typedef struct {
  cl_command_queue queue;
  size_t arg_count;
  const kwhet_arg *args;
  cl_uint wait_count;
  const cl_event *wait_list;
  cl_event *done;   // may be NULL
  cl_event *first;  // if not NULL, receives an event for the first pass of each launch
  // As for kwhet_enqueue_at. If the template takes offsets, the variant must suit their alignment.
  const size_t *offsets;
  // Where it would wait for an earlier call's use of the scratch buffers, it gets new ones instead.
  bool is_independent;
} launcher_call;

// Fails if a launch does not match its kernel or exceeds the device's limits.
kw_status launcher_create(const launcher_parts *parts, launcher **out);
void launcher_destroy(launcher *l);
// Frees its scratch memory. A call that still comes gets that anew. Accepts NULL.
void launcher_retire(launcher *l);
// Whether it keeps a reference to that queue, as it does to the last one if it has scratch memory.
bool launcher_holds(launcher *l, const void *queue);
// Safe for several threads at once.
kw_status launcher_enqueue(launcher *l, const launcher_call *call);

#endif
