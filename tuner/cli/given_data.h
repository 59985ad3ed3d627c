// The data of --in, and the options that say how to read it.
#ifndef KWHET_TUNER_CLI_GIVEN_DATA_H
#define KWHET_TUNER_CLI_GIVEN_DATA_H

#include "tuner/cli/context.h"
#include "tuner/formats/arrays/inputs.h"

#define INPUT_OPTIONS(purpose)                                                                   \
  {"--in", "NAME=FILE", purpose ", or NAME=NUMBER; FILE:COLUMN picks a column", true},           \
      {"--header", "yes|no", "whether text starts with a header, where that is made of numbers", \
       false},                                                                                   \
  {                                                                                              \
    "--decimal", "point|comma", "the decimal mark of text, where that is ambiguous", false       \
  }

// Takes --in, --header, --decimal and --shape. With `needs_all`, only outputs may be left out.
kw_status given_inputs(const context *c, const invocation *given, gen_template *t, bool needs_all,
                       inputs *in);
// Likewise, as data for the engine. `data->shape` is then the shape that they have.
kw_status given_user_data(const context *c, const invocation *given, gen_template *t,
                          user_data *data);

// Splits the value of an option at its first '='.
kw_status split_assignment(const char *option, const char *value, arena *memory, const char **name,
                           const char **rest);

#endif
