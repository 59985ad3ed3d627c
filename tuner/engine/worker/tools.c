// All the tools are one kernel, because PoCL spends a tenth of a second on each kernel's first
// launch. Its source does not depend on sizes, so other shapes reuse the program.
#include "tuner/engine/worker/tools.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/resources.h"
#include "generator/elements.h"

// Operation 0 is the checksum; each argument has three after that.
enum { OP_CHECKSUM = 0, OP_FILL = 1, OP_FILL_EDGE, OP_COMPARE, OPS_PER_ARG = 3 };

// Mesa's llvmpipe cuts an item's loops short after 65,535 passes in all.
enum { LONGEST_LOOP = 30000 };

static cl_int op_of(size_t arg, int op) {
  return (cl_int)arg * OPS_PER_ARG + op;
}

static void add_fill(text *source, text *cases, const gen_arg *arg, const gen_fill *fill,
                     cl_int op) {
  const char *type = arg->type->ctype;
  text_printf(source,
              "#define random_at(i, k) random_%s(random_bits(i, k))\n"
              "%s fill%d(long i, ulong seed, long4 given) {\n%s\n}\n#undef random_at\n",
              strcmp(type, "double") ? "float" : "double", type, op, fill->code);
  text_printf(cases,
              "case %d: EACH(i, count) ((global %s *)a)[i] = fill%d(i, seed, given.lo); break;\n",
              op, type, op);
}

// The first argument with the same type and ordinary generator as `arg`. They share their code.
static size_t first_alike(const gen_problem *problem, size_t arg) {
  const gen_arg *own = &problem->args[arg], *other = problem->args;
  while (other < own && (other->role == GEN_OUTPUT || other->type != own->type ||
                         strcmp(other->fill.code, own->fill.code) != 0))
    other++;
  return (size_t)(other - problem->args);
}

// Likewise for the code that compares.
static size_t first_compared_alike(const gen_problem *problem, size_t arg) {
  const gen_arg *own = &problem->args[arg], *other = problem->args;
  while (other < own && (!gen_arg_is_written(other) || other->type != own->type ||
                         (other->change > 0) != (own->change > 0)))
    other++;
  return (size_t)(other - problem->args);
}

static void add_compare(text *source, text *cases, const gen_arg *arg, cl_int op) {
  const char *type = arg->type->ctype;
  const bool is_wide = arg->type->size == 8;
  text_printf(source,
              "#ifndef HAS_%s\n#define HAS_%s\n%s_AGREES(%s, %s, %s_EPSILON)\n#endif\nCOMPARE(%d, "
              "%s, %d)\n",
              type, type, arg->type->kind == ELEMENT_FLOAT ? "FLOAT" : "INTEGER", type,
              is_wide ? "ulong" : "uint", is_wide ? "DBL" : "FLT", op, type, arg->change > 0);
  text_printf(cases,
              "case %d: compare%d((global %s *)a, (global %s *)b, (global %s *)c, count, given, "
              "result); break;\n",
              op, op, type, type, type);
}

static void write_source(const device_info *device, const gen_problem *problem, text *source) {
  text cases = {0};
  if (device->has_f64) text_add(source, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
  text_printf(source, "#define ON_CPU %d\n#define POISON 0x%x%xUL\n%s", device->is_cpu, POISON,
              POISON, resource("engine/worker/tools.cl"));
  for (size_t i = 0; i < problem->arg_count; i++) {
    const gen_arg *arg = &problem->args[i];
    if (arg->role != GEN_OUTPUT && first_alike(problem, i) == i) {
      add_fill(source, &cases, arg, &arg->fill, op_of(i, OP_FILL));
    }
    if (arg->edge.code) add_fill(source, &cases, arg, &arg->edge, op_of(i, OP_FILL_EDGE));
    if (gen_arg_is_written(arg) && first_compared_alike(problem, i) == i)
      add_compare(source, &cases, arg, op_of(i, OP_COMPARE));
  }
  text_printf(source,
              "kernel void tools(int op, global uchar *a, global uchar *b, global uchar *c,\n"
              "ulong count, ulong seed, long8 given, global uint *result) {\n"
              "switch (op) {\ncase 0: checksum(a, count, result); break;\n%s}\n}\n",
              text_string(&cases));
  text_free(&cases);
}

void tools_open(tools *t, worker *w, const gen_problem *problem) {
  const device_info *device = &w->device;
  *t = (tools){.worker = w, .problem = problem};
  text source = {0};
  write_source(device, problem, &source);
  cl_program program;
  worker_enter(w, PHASE_BUILDING);
  if (program_cache_source(&w->programs, hash_string(0, must_have(source.data)), source.data, "",
                           &program)) {
    must(FAIL(KW_BUILD, "the input generators do not compile: %s", error_text()));
  }
  text_free(&source);
  cl_int code;
  t->kernel = clCreateKernel(program, "tools", &code);
  must_cl(code, "creating the kernel that verifies");
  t->group = device->is_cpu ? 1 : (size_t)fmin(128, (double)device_group_limit(device, t->kernel));
  size_t largest = 0;
  for (size_t i = 0; i < problem->arg_count; i++)
    largest = problem->args[i].bytes > largest ? problem->args[i].bytes : largest;
  t->items =
      (size_t)fmax(8.0 * device->units, (double)largest / LONGEST_LOOP / (double)t->group + 1) *
      t->group;
  t->result = worker_allocate(w, 8 * (1 + t->items));
}

void tools_close(tools *t) {
  clReleaseKernel(t->kernel);
  clReleaseMemObject(t->result);
}

typedef struct {
  cl_int op;
  cl_mem a, b, c;
  cl_ulong count, seed;
  cl_long8 given;
} tool_call;

static void launch(tools *t, const tool_call *c) {
  const struct {
    size_t size;
    const void *value;
  } args[] = {{sizeof c->op, &c->op},       {sizeof(cl_mem), &c->a},
              {sizeof(cl_mem), &c->b},      {sizeof(cl_mem), &c->c},
              {sizeof c->count, &c->count}, {sizeof c->seed, &c->seed},
              {sizeof c->given, &c->given}, {sizeof(cl_mem), &t->result}};
  for (cl_uint i = 0; i < COUNT_OF(args); i++) {
    must_cl(clSetKernelArg(t->kernel, i, args[i].size, args[i].value), "setting an argument");
  }
  must_cl(clEnqueueNDRangeKernel(t->worker->queue, t->kernel, 1, NULL, &t->items, &t->group, 0,
                                 NULL, NULL),
          "launching the kernel that verifies");
}

static void launch_for_header(tools *t, const tool_call *c, cl_uint header[2]) {
  static const cl_uint start[2] = {0, CL_UINT_MAX};
  must_cl(clEnqueueWriteBuffer(t->worker->queue, t->result, CL_FALSE, 0, sizeof start, start, 0,
                               NULL, NULL),
          "clearing a result");
  launch(t, c);
  worker_read(t->worker, t->result, 0, sizeof start, header);
}

void tools_fill(tools *t, size_t arg, bool edge, uint64_t seed, cl_mem buffer) {
  const gen_arg *a = &t->problem->args[arg];
  edge = edge && a->edge.code;
  const cl_int op = edge ? op_of(arg, OP_FILL_EDGE) : op_of(first_alike(t->problem, arg), OP_FILL);
  tool_call c = {.op = op, .a = buffer, .count = a->count};
  c.seed = hash_bytes(seed, &arg, sizeof arg);
  memcpy(&c.given, edge ? a->edge.given : a->fill.given, sizeof a->fill.given);
  if (a->count) launch(t, &c);
}

uint32_t tools_checksum(tools *t, cl_mem buffer, size_t bytes) {
  cl_uint header[2] = {0};
  if (bytes)
    launch_for_header(t, &(tool_call){.op = OP_CHECKSUM, .a = buffer, .count = bytes}, header);
  return header[0];
}

// A tolerance in the form that the comparison of `type` takes it.
static cl_long tolerance_bits(const element_type *type, double value) {
  if (type->kind != ELEMENT_FLOAT) return value < 0x1p62 ? (cl_long)value : CL_LONG_MAX;
  cl_long bits = 0;
  const double most = type->size == 4 ? FLT_MAX : DBL_MAX;
  element_store(type, numeric_of_real(value > most ? INFINITY : value), &bits);
  return bits;
}

mismatch tools_compare(tools *t, size_t arg, const tolerance *allowed, unsigned scale,
                       compared_buffers buffers) {
  const gen_arg *a = &t->problem->args[arg];
  tool_call c = {op_of(first_compared_alike(t->problem, arg), OP_COMPARE), buffers.got,
                 buffers.want, buffers.first, .count = a->count};
  const double terms[] = {allowed->absolute,
                          allowed->relative,
                          allowed->least,
                          allowed->change,
                          allowed->change * allowed->typical_change,
                          1};
  for (size_t i = 0; i < COUNT_OF(terms); i++)
    c.given.s[i] = tolerance_bits(a->type, scale * terms[i]);
  if (a->type->kind != ELEMENT_FLOAT)
    c.given.s[1] = tolerance_bits(element_type_named("f32"), scale * allowed->relative);
  cl_uint header[2] = {0};
  cl_ulong example = 0;
  if (a->count) launch_for_header(t, &c, header);
  if (header[0])
    worker_read(t->worker, t->result, 8 * (1 + (size_t)header[1]), sizeof example, &example);
  return (mismatch){header[0], example};
}
