#include "runtime/layer/serve/verify.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "generator/elements.h"
#include "runtime/images.h"

// A float may be off by this many roundings of itself or of the array's typical number. A long sum
// that is taken in another order comes to some hundreds. A narrow float is rounded only at the end.
static const double roundings = 2048, narrow_roundings = 4;

// The arguments of one side, in which each written array is a copy.
typedef struct {
  kwhet_arg args[GEN_MOST_ARGS];
  cl_mem copies[GEN_MOST_ARGS];
  char *results[GEN_MOST_ARGS];
} side;

static bool is_compared(const gen_arg *arg) {
  return gen_arg_is_written(arg) && arg->bytes;
}

static void region_of(const gen_arg *arg, size_t region[3]) {
  for (size_t d = 0; d < 3; d++) region[d] = d < arg->image.rank ? arg->image.extents[d] : 1;
}

static kw_status copy_array(const launch_call *call, cl_context context, const gen_arg *arg,
                            cl_mem from, cl_mem *to) {
  const size_t origin[3] = {0};
  size_t region[3];
  cl_int code;
  region_of(arg, region);
  if (arg->image.rank) {
    TRY(image_create(context, arg, NULL, 0, 0, to));
    code = below.clEnqueueCopyImage(call->queue, from, *to, origin, origin, region,
                                    call->wait_count, call->wait_list, NULL);
  } else if ((*to = below.clCreateBuffer(context, CL_MEM_READ_WRITE, arg->bytes, NULL, &code))) {
    code = below.clEnqueueCopyBuffer(call->queue, from, *to, 0, 0, arg->bytes, call->wait_count,
                                     call->wait_list, NULL);
  }
  return opencl_check(code, "copying an array");
}

static kw_status begin_side(const offer *o, const launch_call *call, const kwhet_arg *args,
                            side *s) {
  for (size_t i = 0; i < o->problem.arg_count; i++) {
    s->args[i] = args[i];
    if (!is_compared(&o->problem.args[i])) continue;
    TRY(copy_array(call, o->handle->programs.context, &o->problem.args[i],
                   *(const cl_mem *)args[i].value, &s->copies[i]));
    s->args[i].value = (const void *)&s->copies[i];
  }
  return opencl_check(below.clFinish(call->queue), "waiting for the copies");
}

static kw_status read_side(const offer *o, cl_command_queue queue, side *s) {
  const size_t origin[3] = {0};
  TRY(opencl_check(below.clFinish(queue), "waiting for a kernel"));
  for (size_t i = 0; i < o->problem.arg_count; i++) {
    const gen_arg *arg = &o->problem.args[i];
    size_t region[3];
    if (!s->copies[i]) continue;
    if (!(s->results[i] = malloc(arg->bytes))) return FAIL_MEMORY();
    region_of(arg, region);
    TRY(opencl_check(arg->image.rank
                         ? below.clEnqueueReadImage(queue, s->copies[i], CL_TRUE, origin, region, 0,
                                                    0, s->results[i], 0, NULL, NULL)
                         : below.clEnqueueReadBuffer(queue, s->copies[i], CL_TRUE, 0, arg->bytes,
                                                     s->results[i], 0, NULL, NULL),
                     "reading a result"));
  }
  return KW_OK;
}

// The program's kernel object keeps its arguments, so another is made from its program.
static kw_status run_own(const offer *o, const layer_kernel *kernel, launch_call call,
                         const side *s) {
  cl_program program = NULL;
  cl_int code;
  below.clGetKernelInfo(call.kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), (void *)&program, NULL);
  call.kernel = below.clCreateKernel(program, kernel->name, &code);
  for (cl_uint i = 0; code == CL_SUCCESS && i < kernel->argument_count; i++) {
    const gen_binding *b = &o->original.launches->bindings[i];
    const kwhet_arg arg =
        b->kind == GEN_BIND_ARGUMENT ? s->args[b->index] : (kwhet_arg){b->size, b->value};
    code = below.clSetKernelArg(call.kernel, i, arg.size,
                                b->kind == GEN_BIND_LOCAL ? NULL : arg.value);
  }
  call.event = NULL;
  if (code == CL_SUCCESS) code = launch_as_given(&call);
  if (call.kernel) below.clReleaseKernel(call.kernel);
  return opencl_check(code, "running the program's kernel");
}

static double number_at(const gen_arg *arg, const char *bytes, size_t index) {
  const element_part number = element_number_at(arg->type, index);
  return element_load(number.type, bytes + number.offset).real;
}

static double geometric_mean_size(const gen_arg *arg, const char *bytes, size_t count) {
  double sum = 0, terms = 0;
  for (size_t k = 0; k < count; k++) {
    const double value = number_at(arg, bytes, k);
    if (element_number_at(arg->type, k).type->kind != ELEMENT_FLOAT || !isnormal(value)) continue;
    sum += log(fabs(value));
    terms++;
  }
  return terms > 0 ? exp(sum / terms) : 0;
}

// `rounded` counts the numbers that differ, but only by rounding.
static bool arrays_agree(const gen_arg *arg, const char *got, const char *want, size_t *rounded) {
  const size_t count = arg->count * element_number_count(arg->type);
  if (!memcmp(got, want, arg->bytes)) return true;
  const double typical = geometric_mean_size(arg, want, count);
  for (size_t k = 0; k < count; k++) {
    const element_part number = element_number_at(arg->type, k);
    const double x = number_at(arg, got, k), y = number_at(arg, want, k);
    if (!memcmp(got + number.offset, want + number.offset, number.type->size) ||
        (isnan(x) && isnan(y)))
      continue;
    const double allowed = ldexp(element_is_narrow(number.type) ? narrow_roundings : roundings,
                                 -number.type->precision);
    ++*rounded;
    if (number.type->kind == ELEMENT_FLOAT && isfinite(y) &&
        fabs(x - y) <= allowed * (fabs(y) + typical))
      continue;
    return FALSE_BECAUSE("number %zu of '%s' is %.9g, where the program's kernel gives %.9g", k,
                         arg->name, x, y);
  }
  return true;
}

static kw_status run_both(const offer *o, const layer_kernel *kernel, const launch_call *call,
                          const kwhet_arg *args, side *own, side *winner) {
  TRY(opencl_check(below.clFinish(call->queue), "waiting for the queue"));
  TRY(begin_side(o, call, args, own));
  TRY(begin_side(o, call, args, winner));
  TRY(run_own(o, kernel, *call, own));
  TRY(read_side(o, call->queue, own));
  TRY(launcher_enqueue(
      o->plan->chosen->launcher,
      &(launcher_call){
          .queue = call->queue, .arg_count = o->problem.arg_count, .args = winner->args}));
  return read_side(o, call->queue, winner);
}

bool verify_offer(const offer *o, const layer_kernel *kernel, const launch_call *call,
                  const kwhet_arg *args) {
  side own = {0}, winner = {0};
  size_t rounded = 0;
  bool agrees = !run_both(o, kernel, call, args, &own, &winner);
  for (size_t i = 0; i < o->problem.arg_count; i++) {
    if (agrees && own.copies[i])
      agrees = arrays_agree(&o->problem.args[i], winner.results[i], own.results[i], &rounded);
    if (own.copies[i]) below.clReleaseMemObject(own.copies[i]);
    if (winner.copies[i]) below.clReleaseMemObject(winner.copies[i]);
    free(own.results[i]);
    free(winner.results[i]);
  }
  if (agrees && rounded) error_set("%zu numbers differ, by rounding", rounded);
  if (agrees && !rounded) error_set("the answers are the same");
  return agrees;
}
