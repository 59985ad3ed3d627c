// Templates for the kernels of a plain OpenCL file, as `kwhet new --from` writes them.
#ifndef KWHET_TUNER_CLI_DRAFT_H
#define KWHET_TUNER_CLI_DRAFT_H

#include "base/arena.h"
#include "tuner/cli/options.h"

typedef struct {
  const char *kernel, *name, *content;
} drafted_template;

typedef struct {
  drafted_template *all;
  size_t count;
  const char *copy;  // where the kernel's file must be copied to, or NULL if it can stay
  text copied;       // its content then
  arena memory;
} drafts;

// Fills zeroed drafts, for templates in `folder`, which is empty or ends with a separator. Free
// them whatever the outcome.
kw_status drafts_make(drafts *d, const invocation *given, const char *folder, const char *name);
void drafts_free(drafts *d);

#endif
