// A template at one shape, with any data that the user gives for it: the unit of tuning.
#ifndef KWHET_TUNER_ENGINE_PROBLEM_H
#define KWHET_TUNER_ENGINE_PROBLEM_H

#include "generator/problem.h"
#include "runtime/device.h"
#include "tuner/engine/user_data.h"

// The bytes on each side of a buffer that show a write just outside it. This is a multiple of every
// device's alignment for sub-buffers.
enum { GUARD = 16384 };

typedef struct {
  gen_template *template;
  const user_data *data;
  gen_problem at;  // the shape, and the arguments there
} tune_problem;

// The memory that a tuner may count on. A CPU's driver reports what one process may take, and an
// integrated GPU's reports nearly all of the host's.
double tune_memory_bytes(const device_info *device);
// Whether a worker has room at that shape for the arguments and what verifies them.
bool tune_has_room(const gen_problem *problem, const device_info *device);

// Fails if it could not be tuned, and with KW_UNSUPPORTED if that is for the device's limits.
// After a success, the caller frees `out->at`.
kw_status tune_problem_create(gen_template *t, const user_data *data, const char *shape,
                              const device_info *device, tune_problem *out);

#endif
