// Warm times come from the host's clock around calls back to back, on a queue without profiling.
// That is what an application sees, launch cost included, and no driver's timer can falsify it.
#include "tuner/engine/worker/time_variant.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/os/clock.h"

// A verified variant has launched before, so a failure to launch now is treated as a crash.
static void enqueue(runner *r, cl_command_queue queue, cl_event *first, cl_event *done) {
  if (runner_enqueue(r, r->fixture->timed_args, queue, first, done)) must(KW_OPENCL);
}

static double time_warm(runner *r, size_t calls) {
  cl_command_queue queue = r->fixture->worker->queue;
  const double start = os_seconds();
  for (size_t i = 0; i < calls; i++) enqueue(r, queue, NULL, NULL);
  must_cl(clFinish(queue), "running the kernel");
  return 1e3 * (os_seconds() - start);
}

// NVIDIA 580 reports only its first-level caches, so the size has a floor.
static void cold_timer_open(worker *w, cold_timer *cold) {
  cl_int code;
  cold->profiled =
      clCreateCommandQueue(w->context, w->device.handle, CL_QUEUE_PROFILING_ENABLE, &code);
  must_cl(code, "creating a queue");
  const double wanted =
      fmax(3.0 * (double)w->device.cache_bytes, w->device.is_cpu ? 0x1p26 : 0x1p28);
  must(guarded_create(w, (size_t)fmin(wanted, (double)w->device.max_buffer_bytes / 2), false,
                      &cold->sweep));
}

// One call is too short for the host's clock, so the device's is used unless the two disagree.
static double time_one_call(runner *r, cl_command_queue queue) {
  const size_t count = r->variant->launch_count;
  cl_event *first = must_alloc(count, sizeof(cl_event)), done;
  cl_ulong began = 0, ended = 0;
  const double start = os_seconds();
  enqueue(r, queue, first, &done);
  must_cl(clFinish(queue), "running the kernel");
  const double host_ms = 1e3 * (os_seconds() - start);
  if (count)
    clGetEventProfilingInfo(first[0], CL_PROFILING_COMMAND_START, sizeof began, &began, NULL);
  clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof ended, &ended, NULL);
  for (size_t i = 0; i < count; i++) clReleaseEvent(first[i]);
  clReleaseEvent(done);
  free((void *)first);
  return trusted_ms(began && ended > began ? 1e-6 * (double)(ended - began) : 0, host_ms);
}

static double run(void *context, size_t calls) {
  const variant_timer *timer = context;
  runner *r = timer->runner;
  worker *w = r->fixture->worker;
  worker_blame(w, timer->item);
  // Arrays that are updated in place would drift towards infinities or subnormals.
  fixture_restore_timed(r->fixture);
  cold_timer *cold = timer->cold;
  if (cold && !cold->profiled) cold_timer_open(w, cold);
  if (cold) tools_checksum(&r->fixture->tools, cold->sweep.body, cold->sweep.bytes);
  must_cl(clFinish(w->queue), "preparing the buffers");
  worker_enter(w, PHASE_RUNNING);
  const double ms = cold ? time_one_call(r, cold->profiled) : time_warm(r, calls);
  worker_enter(w, PHASE_CHECKING);
  return ms;
}

sampler variant_sampler(variant_timer *timer, double batch_ms) {
  return (sampler){.run = run, .context = timer, .batch_ms = timer->cold ? 0 : batch_ms};
}
