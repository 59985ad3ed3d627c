// The loop that the benchmarks time. It is in C so that no interpreter stands between the calls.
#include <kwhet.h>
#include <time.h>

static double seconds(void) {
  struct timespec clock;
  clock_gettime(CLOCK_MONOTONIC, &clock);
  return (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
}

// The seconds that `calls` calls take back to back, or -1 if one fails.
double time_calls(kwhet_plan *plan, cl_command_queue queue, size_t arg_count, const kwhet_arg *args,
                  size_t calls) {
  const double start = seconds();
  for (size_t i = 0; i < calls; i++) {
    if (kwhet_enqueue(plan, queue, arg_count, args, 0, NULL, NULL) != KWHET_OK) return -1;
  }
  return clFinish(queue) == CL_SUCCESS ? seconds() - start : -1;
}
