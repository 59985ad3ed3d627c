// From a kernel's name to its template: a path ending in .lua, else a template stored in the
// database, else a built-in.
#ifndef KWHET_RUNTIME_CATALOG_H
#define KWHET_RUNTIME_CATALOG_H

#include "db/db.h"
#include "generator/problem.h"
#include "runtime/device.h"

// Loads into a zeroed `out`, which is to be closed whatever the outcome. `d` may be NULL.
kw_status catalog_load(const char *kernel, db *d, const device_info *device, gen_template *out);
// Loads the template whose files are already in `t`.
kw_status catalog_load_files(gen_template *t, const device_info *device);

bool catalog_is_path(const char *kernel);
// The built-in's name if `kernel` is "builtin:NAME", else NULL.
const char *catalog_forced_builtin(const char *kernel);

// The names of the stored templates, then of the built-ins. A shadowed built-in is "builtin:NAME".
kw_status catalog_names(db *d, arena *memory, const char ***names, size_t *count);

// How the database names this problem on this device.
db_problem catalog_key(const gen_template *t, const gen_problem *problem,
                       const device_info *device);

#endif
