// The device-side helpers of verification, for the arguments of one problem.
#ifndef KWHET_TUNER_ENGINE_WORKER_TOOLS_H
#define KWHET_TUNER_ENGINE_WORKER_TOOLS_H

#include "generator/problem.h"
#include "tuner/engine/worker/context.h"

typedef enum { TOOL_FILL, TOOL_FILL_EDGE, TOOL_COMPARE, TOOL_KINDS } tool_kind;

typedef struct {
  worker *worker;
  const gen_problem *problem;
  cl_int (
      *ops[GEN_MOST_ARGS])[TOOL_KINDS];  // the kernel's operations, for each part of each argument
  cl_kernel kernel;
  cl_mem result;
  size_t items, group;
  arena memory;
} tools;

typedef struct {
  size_t count;    // of numbers that disagree
  size_t example;  // one of the first of them, counted through the lanes of one part
} mismatch;

// As in gen_check, with `typical` worked into `absolute`.
typedef struct {
  double absolute, relative, floor, change;
  double typical, typical_change;  // the sizes of the expected numbers, and of an inout's changes
} tolerance;

// `first` is what an inout held before the call, or NULL.
typedef struct {
  cl_mem got, want, first;
} compared_buffers;

void tools_open(tools *t, worker *w, const gen_problem *problem);
void tools_close(tools *t);

// Fills `buffer` from the generator of argument `arg`: its hard one, if `edge` and it has one.
void tools_fill(tools *t, size_t arg, bool edge, uint64_t seed, cl_mem buffer);
uint32_t tools_checksum(tools *t, cl_mem buffer, size_t bytes);
// Compares one part of argument `arg`, and allows `scale` times the tolerance.
mismatch tools_compare(tools *t, size_t arg, size_t part, const tolerance *allowed, unsigned scale,
                       compared_buffers buffers);

typedef enum { MOVE_TO_BLOCK, MOVE_FROM_BLOCK, MOVE_ERASE } block_move;

// Copies an array between `dense` and `block`, where it starts at `offset` elements and has the
// gaps of `arg`. Erasing sets it to a repeated `word` there.
void tools_move(tools *t, const gen_arg *arg, size_t offset, block_move move, cl_mem dense,
                cl_mem block, uint32_t word);

#endif
