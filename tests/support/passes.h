// Calls of the fixture passes.lua, at n=1Ki.
#ifndef KWHET_TESTS_SUPPORT_PASSES_H
#define KWHET_TESTS_SUPPORT_PASSES_H

#include "tests/support/opencl_rig.h"

#define PASSES_PATH KWHET_FIXTURES "/passes.lua"
enum { N = 1024, PASSES = 5 };

typedef struct {
  cl_int step;
  cl_mem x, y;
} call;

// A buffer that holds 0, 1, 2 and so on.
cl_mem ramp_of(size_t count);
call new_call(cl_int step);
// `wait` may be NULL.
kwhet_status enqueue(kwhet_plan *plan, cl_command_queue queue, call c, cl_event wait,
                     cl_event *done);
// Checks the result, and releases the buffers.
void finish_call(call c);

#endif
