// Running the user's own program, with this process's terminal and streams.
#ifndef KWHET_BASE_OS_ATTACHED_H
#define KWHET_BASE_OS_ATTACHED_H

#include "base/text.h"

// `words` end with NULL, and the first is looked for on the search path. The program has this
// process's environment, and `variables` too.
typedef struct {
  const char *const *words;
  const named_text *variables;
  size_t variable_count;
} attached_program;

// Waits for its end. Ctrl-C meanwhile ends only the program. `*status` is as a shell reports it.
kw_status attached_run(const attached_program *program, int *status);
// This process becomes the program, or on Windows waits and ends with its status. It returns only
// if the program cannot be run.
kw_status attached_become(const attached_program *program);

#endif
