// A captured template may be edited and tuned again under its name. If the edit was to the source,
// a header or the build options, it then stands for another kernel than the program's.
#ifndef KWHET_RUNTIME_LAYER_SERVE_SAME_SOURCE_H
#define KWHET_RUNTIME_LAYER_SERVE_SAME_SOURCE_H

#include "db/db.h"
#include "generator/bundle.h"
#include "runtime/layer/follow/programs.h"

// `options` are those of the template's reference. `program` is the identity of the build's source,
// whose files `database` has if the build is from a binary.
kw_status check_same_source(const bundle *files, const char *options, const layer_build *build,
                            uint64_t program, db *database);

#endif
