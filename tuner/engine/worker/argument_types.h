// Whether a kernel takes its arguments as the types that the template declares. A driver checks
// only the sizes of scalars.
#ifndef KWHET_TUNER_ENGINE_WORKER_ARGUMENT_TYPES_H
#define KWHET_TUNER_ENGINE_WORKER_ARGUMENT_TYPES_H

#include "tuner/engine/worker/runner.h"

// False if the kernel would misread one, and the error text then says which. Where that may be
// deliberate, as with floats sorted by their bits, it only warns. With `follows_typedefs`, each
// name of the source's own costs a build.
bool argument_types_agree(const fixture *f, const gen_variant *v, const built_code *code,
                          bool follows_typedefs);

#endif
