// The loops that the benchmarks time. They are in C so that no interpreter stands between the
// calls.
#include <kwhet.h>
#include <time.h>

static double seconds(void) {
  struct timespec clock;
  clock_gettime(CLOCK_MONOTONIC, &clock);
  return (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
}

// The seconds that `calls` calls take back to back, or -1 if one fails.
double time_calls(kwhet_plan *plan, cl_command_queue queue, size_t arg_count, const kwhet_arg *args,
                  const size_t *offsets, size_t calls) {
  const double start = seconds();
  for (size_t i = 0; i < calls; i++) {
    if (kwhet_enqueue_at(plan, queue, arg_count, args, offsets, 0, NULL, NULL) != KWHET_OK)
      return -1;
  }
  return clFinish(queue) == CL_SUCCESS ? seconds() - start : -1;
}

// The seconds for each call that it takes to enqueue `calls` calls, while the queue is held up so
// that the device takes no time from the host. With `kernel`, the plan's place is taken by the
// OpenCL calls that it stands for.
double time_enqueues(kwhet_plan *plan, cl_kernel kernel, const size_t sizes[2], cl_context context,
                     cl_command_queue queue, cl_uint arg_count, const kwhet_arg *args,
                     size_t calls) {
  cl_event gate = clCreateUserEvent(context, NULL);
  int failed = clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL);
  const double start = seconds();
  for (size_t i = 0; i < calls && !kernel; i++)
    failed |= (int)kwhet_enqueue(plan, queue, arg_count, args, 0, NULL, NULL);
  for (size_t i = 0; i < calls && kernel; i++) {
    for (cl_uint j = 0; j < arg_count; j++)
      failed |= clSetKernelArg(kernel, j, args[j].size, args[j].value);
    failed |= clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &sizes[0], &sizes[1], 0, NULL, NULL);
  }
  const double taken = seconds() - start;
  clSetUserEventStatus(gate, CL_COMPLETE);
  clReleaseEvent(gate);
  return clFinish(queue) || failed ? -1 : taken / (double)calls;
}

// The seconds that creating one plan takes, or -1.
double time_plan(kwhet *k, const char *kernel, const char *shape) {
  kwhet_plan *plan;
  const double start = seconds();
  const kwhet_status status = kwhet_plan_create(k, kernel, shape, &plan);
  const double taken = seconds() - start;
  kwhet_plan_destroy(plan);
  return status ? -1 : taken;
}
