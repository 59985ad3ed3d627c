#include "tuner/engine/worker/limits.h"

#include <math.h>

#include "base/os/clock.h"
#include "base/resources.h"

enum { OP_NOTHING, OP_READ, OP_COPY, OP_F32, OP_F64, CHAINS = 12 };

// Each figure is the best of its runs, since noise only ever slows one. They are measured in
// several short rounds, because another tenant of the host can halve a CPU's rate for a tenth of a
// second.
static const double seconds_each = 0.015;
enum { ROUNDS = 8 };
// On a slow device the rounds end after this long, and the arithmetic is cut down until a launch is
// far shorter than any watchdog allows.
static const double most_seconds = 1.5, longest_launch_seconds = 0.05;
enum { FEWEST_REPEATS = 128 };

typedef struct {
  worker *worker;
  cl_kernel kernel;
  cl_mem buffers[2];
  size_t bytes, group, lanes;
} probe;

// The seconds of one call, or infinity if the device refuses it.
static double best_seconds(const probe *p, cl_int op, size_t items, cl_uint steps, size_t calls) {
  const cl_float seed = 0.999F;
  cl_int failed = clSetKernelArg(p->kernel, 0, sizeof op, &op) |
                  clSetKernelArg(p->kernel, 1, sizeof(cl_mem), &p->buffers[0]) |
                  clSetKernelArg(p->kernel, 2, sizeof(cl_mem), &p->buffers[1]) |
                  clSetKernelArg(p->kernel, 3, sizeof steps, &steps) |
                  clSetKernelArg(p->kernel, 4, sizeof seed, &seed);
  double best = INFINITY, end = 0;
  for (int run = 0; !failed && (run < 2 || os_seconds() < end); run++) {
    const double start = os_seconds();
    for (size_t i = 0; i < calls; i++)
      failed |= clEnqueueNDRangeKernel(p->worker->queue, p->kernel, 1, NULL, &items, &p->group, 0,
                                       NULL, NULL);
    failed |= clFinish(p->worker->queue);
    best = fmin(best, (os_seconds() - start) / (double)calls);
    if (run == 0) end = os_seconds() + seconds_each;
  }
  return failed ? INFINITY : best;
}

static cl_uint count_repeats(const probe *p, size_t items, cl_uint most) {
  const double seconds = best_seconds(p, OP_F32, items, FEWEST_REPEATS, 1);
  cl_uint repeats = most;
  while (repeats > FEWEST_REPEATS && seconds * repeats / FEWEST_REPEATS > longest_launch_seconds)
    repeats /= 2;
  return repeats;
}

static void measure(const probe *p, job_output *output) {
  const device_info *d = &p->worker->device;
  const cl_uint steps = d->is_cpu ? 8192 : 2;
  const size_t streams = p->bytes / (d->is_cpu ? 64 : 16) / steps, calls = d->shares_memory ? 1 : 8;
  const size_t workers = d->units * (d->is_cpu ? 8 : 32 * p->group);
  const cl_uint repeats = count_repeats(p, workers, d->is_cpu ? 1 << 16 : 2048);
  const double end = os_seconds() + most_seconds;
  const double flops = 2e-9 * CHAINS * repeats * (double)workers * (double)p->lanes;
  double moving = INFINITY, single = INFINITY, twice = INFINITY, launch = INFINITY;
  for (int round = 0; round < ROUNDS && os_seconds() < end; round++) {
    moving = fmin(moving, best_seconds(p, round % 2 ? OP_READ : OP_COPY, streams, steps, calls));
    single = fmin(single, best_seconds(p, OP_F32, workers, repeats, 1));
    if (d->has_f64) twice = fmin(twice, best_seconds(p, OP_F64, workers, repeats / 4, 1));
    launch = fmin(launch, best_seconds(p, OP_NOTHING, p->group, 0, 100));
  }
  if (!isfinite(moving + single + launch)) return;
  output->limits.gbps = 2e-9 * (double)p->bytes / moving;
  output->limits.gflops = flops / single;
  output->limits.gflops_f64 = flops / 4 / (d->is_cpu ? 2 : 1) / twice;
  output->limits.launch_ms = 1e3 * launch;
}

static kw_status prepare(probe *p) {
  worker *w = p->worker;
  const device_info *d = &w->device;
  text source = {0};
  text_printf(&source,
              "%s#define ON_CPU %d\n#define HAS_CLANG_BUILTINS %d\n#define HAS_F64 %d\n"
              "#define LANES %zu\n#define HALF_LANES %zu\n"
              "enum { OP_NOTHING, OP_READ, OP_COPY, OP_F32, OP_F64 };\n%s",
              d->has_f64 ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "", d->is_cpu,
              d->has_clang_builtins, d->has_f64, p->lanes, p->lanes / 2,
              resource("engine/worker/limits.cl"));
  cl_program program;
  worker_use_device(w, USE_COMPILING);
  worker_enter(w, PHASE_BUILDING);
  const kw_status status =
      program_build(&w->programs, text_string(&source), "-cl-mad-enable", &program);
  text_free(&source);
  if (status) return status;
  cl_int code;
  p->kernel = clCreateKernel(program, "limits", &code);
  clReleaseProgram(program);
  while (!code && p->group > device_group_limit(d, p->kernel)) p->group /= 2;
  worker_use_device(w, USE_VERIFYING);
  for (size_t i = 0; i < COUNT_OF(p->buffers) && !code; i++) {
    const cl_uint word = 0x3c5a7e19;
    p->buffers[i] = clCreateBuffer(w->context, CL_MEM_READ_WRITE, p->bytes, NULL, &code);
    if (!code)
      code = clEnqueueFillBuffer(w->queue, p->buffers[i], &word, sizeof word, 0, p->bytes, 0, NULL,
                                 NULL);
  }
  return opencl_check(code ? code : clFinish(w->queue), "preparing to measure the device");
}

void limits_measure(worker *w, job_output *output) {
  const device_info *d = &w->device;
  probe p = {w, .bytes = (size_t)512 << 20, .group = 1, .lanes = 1};
  if (d->is_cpu) p.lanes = d->vector_bytes >= 64 ? 16 : d->vector_bytes >= 32 ? 8 : 4;
  while (!d->is_cpu && p.group < 256 && 2 * p.group <= d->max_group) p.group *= 2;
  while (p.bytes > d->memory_bytes / 16 || p.bytes > d->max_buffer_bytes ||
         (d->shares_memory && p.bytes > (128 << 20) && p.bytes > 4 * d->cache_bytes))
    p.bytes /= 2;
  worker_blame(w, BLAME_SETUP);
  if (p.bytes >= 32 << 20 && !prepare(&p)) {
    worker_use_device(w, USE_TIMING);
    worker_enter(w, PHASE_RUNNING);
    measure(&p, output);
  }
  for (size_t i = 0; i < COUNT_OF(p.buffers); i++) {
    if (p.buffers[i]) clReleaseMemObject(p.buffers[i]);
  }
  if (p.kernel) clReleaseKernel(p.kernel);
}
