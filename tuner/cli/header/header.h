// A C header that runs chosen variants with nothing but OpenCL. Its code is in skeleton.h.in, and
// what is generated is its tables and the signature of one function.
#ifndef KWHET_TUNER_CLI_HEADER_HEADER_H
#define KWHET_TUNER_CLI_HEADER_HEADER_H

#include "generator/problem.h"
#include "generator/variant.h"
#include "runtime/device.h"

typedef struct {
  gen_problem problem;
  gen_variant variant;
  const char *origin;
  bool is_unaligned;  // it serves the calls that the one before it, of the same shape, cannot
} emitted;

// Fails unless all the shapes have the same choices and arguments. `name` may be NULL.
kw_status header_print(const gen_template *t, const device_info *device, const char *name,
                       const emitted *list, size_t count);

// For header_print.

// A C string, with no trigraph in it.
void header_add_string(text *out, const char *string, size_t length);
// The sources and launches, and the array NAME_shapes that leads to them.
void header_add_tables(text *out, const gen_template *t, const char *name, const emitted *list,
                       size_t count);

#endif
