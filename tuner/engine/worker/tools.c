// All the tools are one kernel, because PoCL spends a tenth of a second on each kernel's first
// launch. Its source does not depend on sizes, so other shapes reuse the program.
#include "tuner/engine/worker/tools.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/resources.h"
#include "generator/elements.h"
#include "tuner/engine/worker/guarded.h"

// The operations of the arguments follow these.
enum { OP_CHECKSUM, OP_MOVE, FIRST_OWN_OP };
// The bytes of a row that one step of OP_MOVE takes.
enum { MOVE_PIECE = 256 };

// Mesa's llvmpipe cuts an item's loops short after 65,535 passes in all.
enum { LONGEST_LOOP = 30000 };

typedef struct {
  text source;
  hash_index known;  // the operations, by their code
  cl_int count;
} writer;

// Operations with the same code are one. `code` is freed.
static cl_int add_operation(writer *w, text *code) {
  const uint64_t hash = hash_string(0, text_string(code));
  size_t op = (size_t)w->count;
  if (!index_get(&w->known, hash, &op)) {
    index_put(&w->known, hash, op);
    text_printf(&w->source, "#define OWN(name) name##%d\n%s#undef OWN\n#undef PLACE\n", w->count++,
                text_string(code));
  }
  text_free(code);
  return (cl_int)op;
}

// PLACE(base, j) is the address of number `j` of the part. A CPU vectorises only the first form.
static void add_place(text *code, const element_type *whole, const element_part *part) {
  text_printf(code, "#define PLACE(base, j) ((global %s *)", part->type->ctype);
  if (part->lanes * part->type->size == whole->size) {
    text_add(code, "(base) + (j))\n");
  } else {
    text_printf(code, "((base) + (j) / %zu * %zu + %zu) + (j) %% %zu)\n", part->lanes, whole->size,
                part->offset, part->lanes);
  }
}

// What a number is computed in.
static const element_type *wide_type(const element_type *type) {
  return element_is_narrow(type) ? element_type_named("f32") : type;
}

// The ending of the macros that load and store it.
static const char *access_of(const element_type *type) {
  return element_is_narrow(type) || type->kind == ELEMENT_BOOL ? type->name : "plain";
}

static cl_int add_fill(writer *w, const element_type *whole, const element_part *part,
                       const gen_fill *fill) {
  const element_type *type = wide_type(part->type);
  text code = {0};
  add_place(&code, whole, part);
  text_printf(&code,
              "#define random_at(i, k) random_%s(random_bits(i, k))\n"
              "%s OWN(value)(long i, int lane, ulong seed, long4 given) {{\n%s\n}}\n"
              "#undef random_at\nFILL(store_%s, %zu)\n",
              type->precision > FLT_MANT_DIG ? "double" : "float", type->ctype, fill->code,
              access_of(part->type), part->lanes);
  return add_operation(w, &code);
}

static cl_int add_compare(writer *w, const gen_arg *arg, const element_part *part, bool by_change) {
  static const char *const bits[] = {[1] = "uchar", [2] = "ushort", [4] = "uint", [8] = "ulong"};
  const element_type *type = wide_type(part->type);
  const uint32_t poison = poison_for(arg->type);
  text code = {0};
  add_place(&code, arg->type, part);
  text_printf(&code, "#ifndef HAS_%s\n#define HAS_%s\n%s_AGREES(%s, %s)\n#endif\n", type->ctype,
              type->ctype, type->kind == ELEMENT_FLOAT ? "FLOAT" : "INTEGER", type->ctype,
              bits[type->size]);
  text_printf(&code, "COMPARE(%s, load_%s, %s, 0x%x%xUL, %d, %d)\n", type->ctype,
              access_of(part->type), bits[part->type->size], poison, poison, part->is_complex,
              by_change);
  return add_operation(w, &code);
}

static void add_argument(writer *w, const gen_arg *arg, cl_int (*ops)[TOOL_KINDS]) {
  for (size_t i = 0; i < element_part_count(arg->type); i++) {
    const element_part part = element_part_at(arg->type, i);
    const gen_check *check = &arg->checks[i];
    if (arg->role != GEN_OUTPUT) ops[i][TOOL_FILL] = add_fill(w, arg->type, &part, &check->fill);
    if (check->edge.code) ops[i][TOOL_FILL_EDGE] = add_fill(w, arg->type, &part, &check->edge);
    if (gen_arg_is_written(arg))
      ops[i][TOOL_COMPARE] =
          add_compare(w, arg, &part, check->change > 0 && gen_arg_has_change(arg));
  }
}

static void write_source(tools *t, text *source) {
  const device_info *device = &t->worker->device;
  writer w = {.count = FIRST_OWN_OP};
  if (device->has_f64) text_add(&w.source, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
  text_printf(&w.source, "#define ON_CPU %d\n#define MOVE_PIECE %d\n%s", device->is_cpu, MOVE_PIECE,
              resource("engine/worker/tools.cl"));
  for (size_t i = 0; i < t->problem->arg_count; i++) {
    const gen_arg *arg = &t->problem->args[i];
    t->ops[i] = must_alloc_in(&t->memory, element_part_count(arg->type), sizeof *t->ops[i]);
    add_argument(&w, arg, t->ops[i]);
  }
  text_printf(&w.source,
              "kernel void tools(int op, PARAMETERS) {\nswitch (op) {\n"
              "case %d: checksum(a, count, result); break;\n",
              OP_CHECKSUM);
  if (gen_template_takes_blocks(&t->worker->template, t->problem))
    text_printf(&w.source, "case %d: move(a, b, count, given); break;\n", OP_MOVE);
  for (cl_int op = FIRST_OWN_OP; op < w.count; op++)
    text_printf(&w.source, "case %d: run%d(a, b, c, count, seed, given, result); break;\n", op, op);
  text_add(&w.source, "}\n}\n");
  index_free(&w.known);
  *source = w.source;
}

void tools_open(tools *t, worker *w, const gen_problem *problem) {
  const device_info *device = &w->device;
  *t = (tools){.worker = w, .problem = problem};
  text source = {0};
  write_source(t, &source);
  // Oclgrind 21.10 lacks an instruction that the optimiser makes of a quotient and its remainder.
  const char *options = strstr(device->name, "Oclgrind") ? "-cl-opt-disable" : "";
  cl_program program;
  worker_enter(w, PHASE_BUILDING);
  if (program_cache_source(&w->programs, hash_string(0, must_have(source.data)), source.data,
                           options, &program)) {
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
  arena_free(&t->memory);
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
  for (size_t i = 0; a->count && i < element_part_count(a->type); i++) {
    const gen_check *check = &a->checks[i];
    const bool is_hard = edge && check->edge.code;
    const size_t stream = arg + i * GEN_MOST_ARGS;
    tool_call c = {.op = t->ops[arg][i][is_hard ? TOOL_FILL_EDGE : TOOL_FILL],
                   .a = buffer,
                   .count = a->count * element_part_at(a->type, i).lanes,
                   .seed = hash_bytes(seed, &stream, sizeof stream)};
    memcpy(&c.given, is_hard ? check->edge.given : check->fill.given, sizeof check->fill.given);
    launch(t, &c);
  }
}

void tools_move(tools *t, const gen_arg *arg, size_t offset, block_move move, cl_mem dense,
                cl_mem block, uint32_t word) {
  const size_t size = arg->type->size, length = arg->row_length * size;
  if (arg->count == 0) return;
  const size_t given[] = {offset * size, length, arg->pitch * size, move, word};
  tool_call c = {OP_MOVE, dense, block,
                 .count = arg->bytes / length * ((length + MOVE_PIECE - 1) / MOVE_PIECE)};
  for (size_t i = 0; i < COUNT_OF(given); i++) c.given.s[i] = (cl_long)given[i];
  launch(t, &c);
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

mismatch tools_compare(tools *t, size_t arg, size_t part, const tolerance *allowed, unsigned scale,
                       compared_buffers buffers) {
  // However small an inout's change, it may be off by this many roundings of its value.
  static const double roundings = 4;
  const gen_arg *a = &t->problem->args[arg];
  const element_part compared = element_part_at(a->type, part);
  const element_type *type = wide_type(compared.type);
  tool_call c = {t->ops[arg][part][TOOL_COMPARE], buffers.got, buffers.want, buffers.first,
                 .count = a->count * compared.lanes};
  const double terms[] = {allowed->absolute,
                          allowed->relative,
                          allowed->floor,
                          allowed->change,
                          allowed->change * allowed->typical_change,
                          ldexp(roundings, 1 - compared.type->precision)};
  for (size_t i = 0; i < COUNT_OF(terms); i++)
    c.given.s[i] = tolerance_bits(type, scale * terms[i]);
  if (type->kind != ELEMENT_FLOAT)
    c.given.s[1] = tolerance_bits(element_type_named("f32"), scale * allowed->relative);
  cl_uint header[2] = {0};
  cl_ulong example = 0;
  if (a->count) launch_for_header(t, &c, header);
  if (header[0])
    worker_read(t->worker, t->result, 8 * (1 + (size_t)header[1]), sizeof example, &example);
  return (mismatch){header[0], example};
}
