// A template at one shape: the arguments that a caller passes, and how the tuner checks them.
#ifndef KWHET_GENERATOR_PROBLEM_H
#define KWHET_GENERATOR_PROBLEM_H

#include <stdint.h>

#include "generator/template.h"
#include "generator/types.h"

enum { GEN_MOST_ARGS = 64, GEN_FILL_VALUES = 4 };

typedef enum { GEN_SCALAR, GEN_INPUT, GEN_OUTPUT, GEN_INOUT } gen_role;

// The body of an OpenCL function that returns element `i`, and its argument `given`.
typedef struct {
  const char *code;  // NULL if there is no such generator
  uint64_t given[GEN_FILL_VALUES];
  const char *text;  // for messages, such as "uniform(-1, 1)"
  bool is_range;     // it draws whole numbers: given[1] of them, from given[0] up
} gen_fill;

typedef struct {
  const char *name;
  gen_role role;
  const element_type *type;
  size_t count, bytes;
  gen_fill fill;        // ordinary data
  gen_fill edge;        // data with ties, NaN and the like
  bool is_supplied;     // its data must come from the user
  bool is_independent;  // its right answer is the same for all data
  bool is_repeatable;   // an inout on which calls may be timed one after another
  // An element may be off by absolute + relative * |expected| + typical * median |expected|, or by
  // `least` if that is more.
  double absolute, relative, typical, least;
  // Further bounds, or 0: on the sum of all errors, and on an inout's error as a share of its
  // change.
  double total, change;
} gen_arg;

typedef struct {
  const char *shape;  // the stored form
  const char *shape_json;
  gen_arg *args;
  size_t arg_count;
  double flops, bytes;     // of one call; 0 if the template does not say
  uint64_t identity;       // changes with the arguments, their data and their tolerances
  uint64_t hard_identity;  // changes with what else a winner is verified by, such as hard data
  arena memory;
} gen_problem;

// Fails if the shape is bad, or does not fit the device. `out` is empty after a failure.
kw_status gen_problem_create(gen_template *t, const char *shape, gen_problem *out);
// Likewise but faster: it sets only the shape, and the arguments' names, roles, types and sizes.
kw_status gen_problem_outline(gen_template *t, const char *shape, gen_problem *out);
void gen_problem_free(gen_problem *problem);

// A hash of what a winner at `shape` is verified with: its generators, tolerances and
// reference.
kw_status gen_problem_basis(gen_template *t, const char *shape, hash_name *out);

static inline bool gen_arg_is_written(const gen_arg *arg) {
  return arg->role == GEN_OUTPUT || arg->role == GEN_INOUT;
}

#endif
