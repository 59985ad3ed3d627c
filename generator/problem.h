// A template at one shape: the arguments that a caller passes, and how the tuner checks them.
#ifndef KWHET_GENERATOR_PROBLEM_H
#define KWHET_GENERATOR_PROBLEM_H

#include <stdint.h>

#include "generator/template.h"
#include "generator/types.h"

enum { GEN_MOST_ARGS = 64, GEN_FILL_VALUES = 4, GEN_MOST_SCALAR_BYTES = 1024 };

// After a shape, this stands for calls whose arrays do not start on the template's alignment.
#define GEN_UNALIGNED " (unaligned)"

typedef enum { GEN_SCALAR, GEN_INPUT, GEN_OUTPUT, GEN_INOUT } gen_role;

// The body of an OpenCL function that returns `lane` of element `i`, and its argument `given`.
typedef struct {
  const char *code;  // NULL if there is no such generator
  uint64_t given[GEN_FILL_VALUES];
  const char *text;  // for messages, such as "uniform(-1, 1)"
  bool is_range;     // it draws whole numbers: given[1] of them, from given[0] up
} gen_fill;

// How one part of an argument's elements is filled and compared.
typedef struct {
  gen_fill fill;  // ordinary data
  gen_fill edge;  // data with ties, NaN and the like
  // A number may be off by absolute + relative * |expected| + typical * median |expected|, or by
  // `floor` if that is more.
  double absolute, relative, typical, floor;
  // Further bounds, or 0: on the sum of all errors, and on an inout's error as a share of its
  // change.
  double total, change;
} gen_check;

typedef struct {
  size_t rank;        // 2 or 3; 0 if the argument is no image
  size_t extents[3];  // the width first
  bool is_normalized, is_bgra;
} gen_image;

typedef enum {
  GEN_NO_ADDRESSING,
  GEN_CLAMP_TO_EDGE,
  GEN_CLAMP,
  GEN_REPEAT,
  GEN_MIRROR
} gen_addressing;

typedef struct {
  bool is_normalized, is_linear;
  gen_addressing addressing;
} gen_sampler;

typedef struct {
  const char *name;
  gen_role role;
  const element_type *type;  // for an image, that of its pixels
  size_t count, bytes;       // without any gaps
  // Rows of `row_length` elements start `pitch` elements apart, and from the first byte to the last
  // is `span`. A dense array is one row.
  size_t row_length, pitch, span;
  size_t last_extent;  // of an array that can have a leading dimension; otherwise its count
  gen_image image;
  gen_sampler sampler;
  gen_check *checks;    // one for each part of the type
  bool is_supplied;     // its data must come from the user
  bool is_independent;  // its right answer is the same for all data
  bool is_repeatable;   // an inout on which calls may be timed one after another
  bool has_comparison;  // of the template's own; see gen_compare
} gen_arg;

typedef struct {
  const char *shape;        // the stored form
  const char *dense_shape;  // that without its leading dimensions
  const char *shape_json;
  // With offsets, the bytes that arrays start on a multiple of, unless a call is unaligned. It is 0
  // if the template takes no offsets.
  size_t alignment;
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
// Takes the gaps out of every array.
void gen_problem_close_gaps(gen_problem *problem);
void gen_problem_free(gen_problem *problem);

// Whether its arrays may have offsets or leading dimensions.
bool gen_template_takes_blocks(const gen_template *t, const gen_problem *problem);
// The type of the argument `name`, at a shape that may be partial.
kw_status gen_argument_type(gen_template *t, const char *shape, const char *name, arena *memory,
                            const element_type **type);

// A hash of what a winner at `shape` is verified with: its generators, tolerances and
// reference.
kw_status gen_problem_basis(gen_template *t, const char *shape, hash_name *out);

static inline bool gen_arg_is_written(const gen_arg *arg) {
  return arg->role == GEN_OUTPUT || arg->role == GEN_INOUT;
}

// Whether it is an inout that is judged by how much it changes.
bool gen_arg_has_change(const gen_arg *arg);

#endif
