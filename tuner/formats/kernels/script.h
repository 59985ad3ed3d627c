// Running one of the rewriter's scripts on a user's kernels, with Clang at its call.
#ifndef KWHET_TUNER_FORMATS_KERNELS_SCRIPT_H
#define KWHET_TUNER_FORMATS_KERNELS_SCRIPT_H

#include "generator/template.h"

// The first of `files` is the script, which may read further ones from `folder`. Free `out->memory`
// whatever the outcome.
kw_status kernel_script_run(const char *folder, const named_text *files, size_t count,
                            const char *device_json, gen_strings *out);

#endif
