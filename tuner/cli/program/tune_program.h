// kwhet tune -- PROGRAM
#ifndef KWHET_TUNER_CLI_PROGRAM_TUNE_PROGRAM_H
#define KWHET_TUNER_CLI_PROGRAM_TUNE_PROGRAM_H

#include "tuner/cli/context.h"
#include "tuner/engine/request.h"

// Whether what follows `--` is a program. It is not if every word names a kernel or a template.
kw_status names_program(context *c, const invocation *given, bool *is_program);
// `request` has the options, and no problems.
kw_status tune_program(context *c, const invocation *given, const tune_request *request);

#endif
