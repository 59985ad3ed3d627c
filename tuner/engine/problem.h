// A template at one shape, with any data that the user gives for it: the unit of tuning.
#ifndef KWHET_TUNER_ENGINE_PROBLEM_H
#define KWHET_TUNER_ENGINE_PROBLEM_H

#include "generator/problem.h"
#include "runtime/device.h"
#include "tuner/engine/user_data.h"

// The bytes on each side of a buffer that show a write just outside it. This is a multiple of every
// device's alignment for sub-buffers.
enum { GUARD = 16384 };

// Shapes all over a range such as "m=1..8Ki", at which its winners are compared.
typedef struct {
  const char *text;
  const char **shapes;  // those that are searched come first
  size_t count, searched;
  bool is_cut;  // some of the range could not be tuned, as for lack of memory
} shape_range;

typedef struct {
  gen_template *template;
  const user_data *data;
  gen_problem at;            // the shape, and the arguments there
  const shape_range *range;  // NULL, or the range that it is searched for
} tune_problem;

// The memory that a tuner may count on. A CPU's driver reports what one process may take, and an
// integrated GPU's reports nearly all of the host's.
double tune_memory_bytes(const device_info *device);
// The bytes of all the arguments.
double tune_argument_bytes(const gen_problem *problem);
// Whether a worker has room at that shape for the arguments and what verifies them.
// With `as_blocks`, that includes another copy of each array, with gaps.
bool tune_has_room(const gen_problem *problem, const device_info *device, bool as_blocks);

// Fails if it could not be tuned, and with KW_UNSUPPORTED if that is for the device's limits.
// After a success, the caller frees `out->at`.
kw_status tune_problem_create(gen_template *t, const user_data *data, const char *shape,
                              const device_info *device, tune_problem *out);

#endif
