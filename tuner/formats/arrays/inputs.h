// The data that a user gives for a kernel's arguments: reading it in the types that the template
// wants, and inferring the shape from it.
#ifndef KWHET_TUNER_FORMATS_ARRAYS_INPUTS_H
#define KWHET_TUNER_FORMATS_ARRAYS_INPUTS_H

#include <jansson.h>

#include "generator/problem.h"
#include "tuner/formats/arrays/data_file.h"

typedef struct {
  const char *name;
  const char *given;  // a file as data_file_open takes it, or a scalar's number
  bool is_scalar;     // this and the rest are set by reading
  data_file file;
  data_array array;
} input;

// Start with a zeroed one, and free it whatever the outcome.
typedef struct {
  input *all;
  size_t count;
  gen_problem problem;        // at the shape that they have
  json_t *about;              // the template's description with its sizes open
  const char *exact_choices;  // such as "type=f16", if those would save widening an array; or NULL
  arena memory;
} inputs;

typedef struct {
  const char *shape;  // what the files cannot tell; may be empty
  size_t most_bytes;  // of one array
  header_answer header;
  char decimal;    // as in table_request
  bool needs_all;  // only outputs may be left out
} input_rules;

// Call these three in this order, with the same rules: the second for each argument.
kw_status inputs_open(inputs *in, gen_template *t, const input_rules *rules);
kw_status inputs_add(inputs *in, const char *name, const char *given);
kw_status inputs_read(inputs *in, gen_template *t, const input_rules *rules);
void inputs_free(inputs *in);

// NULL if it was not given.
input *inputs_find(const inputs *in, const char *name);
// Sets the extents of the problem's argument `arg`, without the optional axes that no input has.
kw_status inputs_extents(const inputs *in, gen_template *t, size_t arg, data_array *out);

#endif
