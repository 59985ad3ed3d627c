// The device-side helpers of verification, for the arguments of one problem.
#ifndef KWHET_TUNER_ENGINE_WORKER_TOOLS_H
#define KWHET_TUNER_ENGINE_WORKER_TOOLS_H

#include "generator/problem.h"
#include "tuner/engine/worker/context.h"

// A NaN as f32 and as f64, and unlike any that arithmetic makes.
#define POISON UINT32_C(0x7ff7a5c3)

typedef struct {
  worker *worker;
  const gen_problem *problem;
  cl_kernel kernel;
  cl_mem result;
  size_t items, group;
} tools;

typedef struct {
  size_t count;    // of elements that disagree
  size_t example;  // one of the first of them
} mismatch;

// As in gen_arg, with `typical` worked into `absolute`.
typedef struct {
  double absolute, relative, least, change;
  double typical_change;  // the median size of an inout's changes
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
// Allows `scale` times the tolerance.
mismatch tools_compare(tools *t, size_t arg, const tolerance *allowed, unsigned scale,
                       compared_buffers buffers);

#endif
