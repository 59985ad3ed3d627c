// Warm times come from the host's clock around calls back to back, on a queue without profiling.
// That is what an application sees, launch cost included, and no driver's timer can falsify it.
#include "tuner/engine/worker/time_variant.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/clock.h"

// Calls on copies of the inouts follow one another, so that the wait at the end is shared. Together
// the copies are to stay in the caches, but on a GPU a few are needed even for large arrays.
enum { MOST_COPIES = 64, LEAST_GPU_COPIES = 4, MOST_RETAKES = 3 };
static const double cpu_copy_bytes = 0x1p20, gpu_copy_bytes = 0x1p25, most_copy_share = 1.0 / 64;

// The bytes of the inouts that each timed call must find as they were at first.
static double restored_bytes(const fixture *f) {
  double bytes = 0;
  for (const gen_arg *arg = f->problem.args; arg < f->problem.args + f->problem.arg_count; arg++)
    bytes += arg->role == GEN_INOUT && !arg->is_repeatable ? (double)arg->bytes : 0;
  return bytes;
}

static bool has_images(const fixture *f) {
  bool has_them = false;
  for (size_t i = 0; i < f->problem.arg_count; i++) has_them |= f->problem.args[i].image.rank > 0;
  return has_them;
}

// Images and blocks have no further copies.
static size_t count_copies(const fixture *f) {
  if (f->placement || has_images(f)) return 1;
  const device_info *d = &f->worker->device;
  const double bytes = restored_bytes(f);
  const double cached = (d->is_cpu ? cpu_copy_bytes : gpu_copy_bytes) / bytes;
  const double wanted = fmin(fmax(cached, d->is_cpu ? 1 : LEAST_GPU_COPIES), MOST_COPIES);
  return (size_t)fmax(1, fmin(wanted, most_copy_share * (double)d->memory_bytes / bytes));
}

// Even an inout that is repeatable is restored before each sample, or it would drift towards
// infinities or subnormals.
static void restore_inouts(fixture *f, size_t calls) {
  for (size_t i = 0; i < f->problem.arg_count; i++) {
    const gen_arg *arg = &f->problem.args[i];
    fixture_slot *slot = &f->slots[i];
    if (arg->role != GEN_INOUT || arg->bytes == 0) continue;
    fixture_fill_timed(f, i, slot->buffer.body);
    if (arg->is_repeatable || calls == 1) continue;
    f->spare_count = count_copies(f) - 1;
    if (!slot->spares) slot->spares = must_alloc(f->spare_count, sizeof *slot->spares);
    for (guarded *spare = slot->spares; spare < slot->spares + calls - 1; spare++) {
      if (!spare->whole) must(guarded_create(f->worker, arg->type, arg->bytes, true, spare));
      worker_copy(f->worker, slot->buffer.body, spare->body, arg->bytes);
    }
  }
}

// A verified variant has launched before, so a failure to launch now is treated as a crash.
static void enqueue(runner *r, const kwhet_arg *args, cl_command_queue queue, cl_event *first,
                    cl_event *done) {
  if (runner_enqueue(r, args, queue, first, done)) must(KW_OPENCL);
}

static double time_warm(runner *r, size_t calls) {
  const fixture *f = r->fixture;
  cl_command_queue queue = f->worker->queue;
  kwhet_arg args[GEN_MOST_ARGS];
  memcpy(args, f->timed_args, sizeof args);
  const double start = os_seconds();
  for (size_t call = 0; call < calls; call++) {
    for (size_t i = 0; call && f->spare_count && i < f->problem.arg_count; i++) {
      if (f->slots[i].spares) args[i].value = &f->slots[i].spares[call - 1].body;
    }
    enqueue(r, args, queue, NULL, NULL);
  }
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
  must(guarded_create(w, NULL, (size_t)fmin(wanted, (double)w->device.max_buffer_bytes / 2), false,
                      &cold->sweep));
}

// One call is too short for the host's clock, so the device's is used unless the two disagree.
static double time_one_call(runner *r, cl_command_queue queue) {
  const size_t count = r->variant->launch_count;
  cl_event *first = must_alloc(count, sizeof(cl_event)), done;
  cl_ulong began = 0, ended = 0;
  const double start = os_seconds();
  enqueue(r, r->fixture->timed_args, queue, first, &done);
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

static double run_once(const variant_timer *timer, size_t calls) {
  runner *r = timer->runner;
  worker *w = r->fixture->worker;
  worker_blame(w, timer->item);
  restore_inouts(r->fixture, calls);
  runner_load(r, true);
  cold_timer *cold = timer->cold;
  if (cold && !cold->profiled) cold_timer_open(w, cold);
  if (cold) tools_checksum(&r->fixture->tools, cold->sweep.body, cold->sweep.bytes);
  must_cl(clFinish(w->queue), "preparing the buffers");
  worker_enter(w, PHASE_RUNNING);
  const double ms = cold ? time_one_call(r, cold->profiled) : time_warm(r, calls);
  worker_enter(w, PHASE_CHECKING);
  return ms;
}

// A sample is taken again if the process was paused during it.
static double run(void *context, size_t calls) {
  for (int retakes = 0;; retakes++) {
    const int pauses = process_pause_count();
    const double ms = run_once(context, calls);
    if (process_pause_count() == pauses || retakes == MOST_RETAKES) return ms;
  }
}

sampler variant_sampler(variant_timer *timer, double batch_ms) {
  const fixture *f = timer->runner->fixture;
  return (sampler){.run = run,
                   .context = timer,
                   .batch_ms = timer->cold ? 0 : batch_ms,
                   .most_calls = restored_bytes(f) > 0 ? count_copies(f) : 0,
                   .earlier_ms = 1e3 * timer->runner->run_seconds};
}
