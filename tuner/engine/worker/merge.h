// Puts the sources of several variants into one program. Most of a PoCL build is a fixed cost.
#ifndef KWHET_TUNER_ENGINE_WORKER_MERGE_H
#define KWHET_TUNER_ENGINE_WORKER_MERGE_H

#include "base/text.h"

// Appends `source` with `suffix` on every name that it declares at file scope, and with each macro
// put back at its end as it was before. Adds nothing, and returns false, if that could change what
// it or later text means: by a pragma, or by looking at its own names or place.
//
// Finding the names takes guesses. So a variant that fails in a shared program is tried again by
// itself, and a winner is always built, verified and timed by itself.
bool merge_source(text *program, const char *source, const char *suffix);

#endif
