// Puts the sources of several variants into one program. Most of a PoCL build is a fixed cost.
#ifndef KWHET_TUNER_ENGINE_WORKER_MERGE_H
#define KWHET_TUNER_ENGINE_WORKER_MERGE_H

#include "base/text.h"

// Appends `source` with `suffix` on every name that it declares at file scope, and with its macros
// undefined at its end. Adds nothing, and returns false, if it could affect later text: by a
// pragma, or by a macro that its build `options` may define too.
//
// Finding the names takes guesses. A bad one makes the build fail, and the variants are then built
// apart; a winner is always built, verified and timed by itself.
bool merge_source(text *program, const char *source, const char *options, const char *suffix);

#endif
