// Starting a program with kwhet's OpenCL layer.
#ifndef KWHET_TUNER_CLI_PROGRAM_LAYER_H
#define KWHET_TUNER_CLI_PROGRAM_LAYER_H

#include "base/arena.h"
#include "base/os/attached.h"
#include "tuner/cli/options.h"

enum { LAYER_MOST_VARIABLES = 5 };

typedef struct {
  attached_program program;
  named_text variables[LAYER_MOST_VARIABLES];
} layered_program;

// The program is what came after `--`. The layer joins any that OPENCL_LAYERS names already.
kw_status layered_program_open(const invocation *given, arena *memory, layered_program *out);
void layered_program_set(layered_program *p, const char *variable, const char *value);

#endif
