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
} gen_fill;

typedef struct {
  const char *name;
  gen_role role;
  const element_type *type;
  size_t count, bytes;
  gen_fill fill;     // ordinary data
  gen_fill edge;     // data with ties, NaN and the like
  bool is_supplied;  // its data must come from the user
  // An element may be off by absolute + relative * |expected| + typical * median |expected|.
  double absolute, relative, typical;
} gen_arg;

typedef struct {
  const char *shape;  // the stored form
  const char *shape_json;
  gen_arg *args;
  size_t arg_count;
  double flops, bytes;  // of one call; 0 if the template does not say
  uint64_t identity;    // changes with the arguments, their data and their tolerances
  arena memory;
} gen_problem;

// Fails if the shape is bad, or does not fit the device. `out` is empty after a failure.
kw_status gen_problem_create(gen_template *t, const char *shape, gen_problem *out);
// Likewise but faster: it sets only the shape, and the arguments' names, roles, types and sizes.
kw_status gen_problem_outline(gen_template *t, const char *shape, gen_problem *out);
void gen_problem_free(gen_problem *problem);

static inline bool gen_arg_is_written(const gen_arg *arg) {
  return arg->role == GEN_OUTPUT || arg->role == GEN_INOUT;
}

#endif
