// The data of --in: reading it in the types that a template wants, and inferring the shape from it.
#ifndef KWHET_TUNER_DATA_INPUTS_H
#define KWHET_TUNER_DATA_INPUTS_H

#include <jansson.h>

#include "generator/problem.h"
#include "runtime/device.h"
#include "tuner/cli/options.h"
#include "tuner/data/data_file.h"

#define INPUT_OPTIONS(purpose)                                                                   \
  {"--in", "NAME=FILE", purpose ", or NAME=NUMBER; FILE:COLUMN picks a column", true},           \
      {"--header", "yes|no", "whether text starts with a header, where that is made of numbers", \
       false},                                                                                   \
  {                                                                                              \
    "--decimal", "point|comma", "the decimal mark of text, where that is ambiguous", false       \
  }

typedef struct {
  const char *name, *given;
  bool is_scalar;
  data_file file;
  data_array array;
} input;

// Start with a zeroed one, and free it whatever the outcome.
typedef struct {
  input *all;
  size_t count;
  gen_problem problem;  // at the shape that they have
  json_t *about;        // the template's description with its sizes open
  arena memory;
} inputs;

// Takes --in, --header, --decimal and --shape. With `need_all`, only outputs may be left out.
kw_status inputs_read(inputs *in, gen_template *t, const device_info *device,
                      const invocation *given, bool need_all);
void inputs_free(inputs *in);
// NULL if it was not given.
input *inputs_find(const inputs *in, const char *name);
// Sets the extents of the problem's argument `arg`, without the optional axes that no input has.
kw_status inputs_extents(const inputs *in, gen_template *t, size_t arg, data_array *out);

// Splits the value of an option at its first '='.
kw_status split_assignment(const char *option, const char *value, arena *memory, const char **name,
                           const char **rest);

#endif
