#include "tuner/cli/call.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/os/clock.h"
#include "base/os/system.h"
#include "runtime/images.h"
#include "tuner/engine/argument_types.h"
#include "tuner/engine/measure/statistics.h"

enum { MOST_TIMINGS = 9 };

static const double timing_seconds = 0.2, too_long_to_repeat = 20;

typedef struct {
  kwhet_plan *plan;
  call_argument *arguments;
  cl_command_queue queue;
  cl_mem buffers[GEN_MOST_ARGS];
  cl_sampler samplers[GEN_MOST_ARGS];
  kwhet_arg args[GEN_MOST_ARGS];
} call;

// The host's array is dense, whatever gaps the device's has.
static cl_int copy(const call *c, size_t i, void *host, bool is_upload) {
  static const size_t origin[3] = {0};
  const gen_arg *arg = &c->plan->problem.args[i];
  const size_t length = arg->row_length * arg->type->size, pitch = arg->pitch * arg->type->size;
  const size_t region[3] = {length, arg->bytes / length, 1}, *sides = arg->image.extents;
  cl_command_queue q = c->queue;
  cl_mem there = c->buffers[i];
  if (arg->image.rank) {
    return is_upload
               ? clEnqueueWriteImage(q, there, CL_TRUE, origin, sides, 0, 0, host, 0, NULL, NULL)
               : clEnqueueReadImage(q, there, CL_TRUE, origin, sides, 0, 0, host, 0, NULL, NULL);
  }
  if (arg->span == arg->bytes) {
    return is_upload ? clEnqueueWriteBuffer(q, there, CL_TRUE, 0, arg->bytes, host, 0, NULL, NULL)
                     : clEnqueueReadBuffer(q, there, CL_TRUE, 0, arg->bytes, host, 0, NULL, NULL);
  }
  return is_upload ? clEnqueueWriteBufferRect(q, there, CL_TRUE, origin, origin, region, pitch, 0,
                                              0, 0, host, 0, NULL, NULL)
                   : clEnqueueReadBufferRect(q, there, CL_TRUE, origin, origin, region, pitch, 0, 0,
                                             0, host, 0, NULL, NULL);
}

static kw_status upload(call *c, size_t i) {
  return opencl_check(copy(c, i, c->arguments[i].given->bytes, true),
                      "copying an array to the device");
}

static kw_status allocate(call *c, size_t i) {
  const gen_arg *arg = &c->plan->problem.args[i];
  cl_context context = c->plan->handle->programs.context;
  if (arg->image.rank) return image_create(context, arg, NULL, 0, 0, &c->buffers[i]);
  cl_int code;
  c->buffers[i] =
      clCreateBuffer(context, CL_MEM_READ_WRITE,
                     arg->pitch * arg->type->size * (arg->count / arg->row_length), NULL, &code);
  return opencl_check(code, "allocating an array on the device");
}

static kw_status place(call *c, size_t i, call_times *times) {
  const gen_arg *arg = &c->plan->problem.args[i];
  data_array *given = c->arguments[i].given;
  if (arg->type->kind == ELEMENT_SAMPLER) {
    c->args[i] = (kwhet_arg){sizeof(cl_sampler), &c->samplers[i]};
    return sampler_create(c->plan->handle->programs.context, arg, &c->samplers[i]);
  }
  c->args[i] = arg->role == GEN_SCALAR ? (kwhet_arg){arg->bytes, given->bytes}
                                       : (kwhet_arg){sizeof(cl_mem), &c->buffers[i]};
  if (arg->role == GEN_SCALAR || arg->bytes == 0) return KW_OK;
  TRY(allocate(c, i));
  if (!given) return KW_OK;
  const double start = os_seconds();
  TRY(upload(c, i));
  TRY(opencl_check(clFinish(c->queue), "copying an array to the device"));
  times->upload_ms += 1e3 * (os_seconds() - start);
  if (arg->role == GEN_INPUT) {
    free(given->bytes);
    given->bytes = NULL;
  }
  return KW_OK;
}

static kw_status fetch(call *c, size_t i, call_times *times) {
  const gen_arg *arg = &c->plan->problem.args[i];
  data_array *result = &c->arguments[i].result;
  if (!result->type || arg->bytes == 0) return KW_OK;
  result->count = arg->count;
  result->bytes = must_alloc(arg->bytes, 1);
  const double start = os_seconds();
  TRY(opencl_check(copy(c, i, result->bytes, false), "copying a result from the device"));
  times->download_ms += 1e3 * (os_seconds() - start);
  return KW_OK;
}

static kw_status launch(call *c, double *ms) {
  TRY(opencl_check(clFinish(c->queue), "copying an array to the device"));
  const double start = os_seconds();
  TRY((kw_status)kwhet_enqueue(c->plan, c->queue, c->plan->problem.arg_count, c->args, 0, NULL,
                               NULL));
  TRY(opencl_check(clFinish(c->queue), "running the kernel"));
  *ms = 1e3 * (os_seconds() - start);
  return KW_OK;
}

static kw_status time_again(call *c, call_times *times) {
  const gen_problem *problem = &c->plan->problem;
  double samples[MOST_TIMINGS];
  size_t count = 0;
  for (const double start = os_seconds();
       count < MOST_TIMINGS && os_seconds() < start + timing_seconds;) {
    for (size_t i = 0; i < problem->arg_count; i++) {
      if (problem->args[i].role == GEN_INOUT && c->buffers[i]) TRY(upload(c, i));
    }
    TRY(launch(c, &samples[count++]));
  }
  if (count) times->kernel_ms = median_of(samples, count);
  return KW_OK;
}

// What a kernel prints goes to standard error, and only from its first call.
static kw_status perform(call *c, call_times *times) {
  const kwhet *k = c->plan->handle;
  const size_t count = c->plan->problem.arg_count;
  cl_int code;
  c->queue = clCreateCommandQueue(k->programs.context, k->device.handle, 0, &code);
  TRY(opencl_check(code, "creating a queue"));
  for (size_t i = 0; i < count; i++) TRY(place(c, i, times));
  int output = system_divert_output(false);
  kw_status status = launch(c, &times->kernel_ms);
  system_restore_output(output);
  TRY(status);
  for (size_t i = 0; i < count; i++) TRY(fetch(c, i, times));
  if (times->kernel_ms > 1e3 * too_long_to_repeat) return KW_OK;
  output = system_divert_output(true);
  status = time_again(c, times);
  system_restore_output(output);
  return status;
}

kw_status call_make(kwhet_plan *plan, call_argument *arguments, call_times *times) {
  call c = {.plan = plan, .arguments = arguments};
  *times = (call_times){0};
  const kw_status status = perform(&c, times);
  for (size_t i = 0; i < COUNT_OF(c.buffers); i++) {
    if (c.buffers[i]) clReleaseMemObject(c.buffers[i]);
    if (c.samplers[i]) clReleaseSampler(c.samplers[i]);
  }
  if (c.queue) clReleaseCommandQueue(c.queue);
  return status;
}

// A plan's program does not know its arguments' types, so this builds another.
kw_status call_check_types(kwhet_plan *plan) {
  const kwhet *k = plan->handle;
  const program_cache programs = {k->programs.context, &k->device, .keeps_types = true};
  text warning = {0};
  type_check check = {&plan->problem, &plan->chosen->variant, .suffix = "", .programs = &programs,
                      .warning = &warning};
  if (!plan->chosen->variant.launch_count) return KW_OK;
  TRY(program_build(&programs, plan->chosen->variant.program_source, plan->chosen->variant.options,
                    &check.program));
  check.queue = clCreateCommandQueue(programs.context, k->device.handle, 0, NULL);
  const bool agree = argument_types_agree(&check);
  if (agree && warning.length) fprintf(stderr, "kwhet: warning: %s\n", warning.data);
  text_free(&warning);
  if (check.queue) clReleaseCommandQueue(check.queue);
  clReleaseProgram(check.program);
  return agree ? KW_OK : KW_TEMPLATE;
}
