#include "tests/support/passes.h"

cl_mem ramp_of(size_t count) {
  cl_int ramp[2 * N];
  for (cl_int i = 0; i < 2 * N; i++) ramp[i] = i;
  return buffer_of(ramp, count * sizeof *ramp);
}

call new_call(cl_int step) {
  return (call){step, ramp_of(N), ramp_of(N)};
}

kwhet_status enqueue(kwhet_plan *plan, cl_command_queue queue, call c, cl_event wait,
                     cl_event *done) {
  const kwhet_arg args[] = {KWHET_ARG(c.step), KWHET_ARG(c.x), KWHET_ARG(c.y)};
  return kwhet_enqueue(plan, queue, 3, args, wait ? 1 : 0, wait ? &wait : NULL, done);
}

void finish_call(call c) {
  cl_int y[N];
  buffer_read(c.y, y, sizeof y);
  for (int i = 0; i < N; i++)
    assert_int_equal(y[i], N - 1 - i + c.step * PASSES * (PASSES - 1) / 2);
  buffer_release(c.x);
  buffer_release(c.y);
}
