// Whether a kernel takes its arguments as the types that the template declares. A driver checks
// only the sizes of scalars.
#ifndef KWHET_TUNER_ENGINE_ARGUMENT_TYPES_H
#define KWHET_TUNER_ENGINE_ARGUMENT_TYPES_H

#include "generator/problem.h"
#include "runtime/programs.h"

typedef struct {
  const gen_problem *problem;
  const gen_variant *variant;
  cl_program program;  // built with `keeps_types`
  const char *suffix;  // of its kernels' names
  // If these are set, each type name of the source's own is looked up, which costs a build.
  const program_cache *programs;
  cl_command_queue queue;
  text *warning;  // if it is empty, it gets the first mismatch that may be deliberate
} type_check;

// False if the kernel would misread an argument, and the error text then says which. Where that may
// be deliberate, as with floats sorted by their bits, it only warns.
bool argument_types_agree(const type_check *check);

#endif
