// Files of the source tree that are compiled in, by their paths from its root.
#ifndef KWHET_BASE_EMBEDDED_H
#define KWHET_BASE_EMBEDDED_H

#include "base/hash.h"
#include "base/text.h"

// Written by cmake/embed.cmake. Sorted by name; the last entry's name is NULL.
extern const named_text embedded_files[];

// The content of the file at the path `prefix` + `name`, or NULL.
const char *embedded_find(const char *prefix, const char *name);
// Continues a hash with the content of every file whose path starts with `prefix`.
uint64_t embedded_hash(uint64_t previous, const char *prefix);

#endif
