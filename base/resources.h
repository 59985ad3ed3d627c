// The command's own files that are compiled in, by their paths within tuner/.
#ifndef KWHET_BASE_RESOURCES_H
#define KWHET_BASE_RESOURCES_H

#include "base/text.h"

// Written by cmake/embed.cmake. The last entry's name is NULL.
extern const named_text resource_files[];

const char *resource(const char *path) __attribute__((returns_nonnull));
// Appends a resource with each @NAME@ replaced by the part of that name.
void resource_fill(const char *path, const named_text *parts, size_t count, text *out);

#endif
