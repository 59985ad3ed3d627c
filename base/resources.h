// The command's own files that are compiled in, by their paths within tuner/.
#ifndef KWHET_BASE_RESOURCES_H
#define KWHET_BASE_RESOURCES_H

#include "base/text.h"

// Written by cmake/embed.cmake. The last entry's name is NULL.
extern const named_text resource_files[];

const char *resource(const char *path) __attribute__((returns_nonnull));

enum { MOST_PARTS = 32 };

// The texts that replace a resource's placeholders. A zeroed one has none.
typedef struct {
  const char *names[MOST_PARTS];
  text texts[MOST_PARTS];
} resource_parts;

// The text for the placeholder @NAME@, which is empty at first.
text *resource_part(resource_parts *parts, const char *name) __attribute__((returns_nonnull));
// Appends a resource with its placeholders replaced, and frees the parts. A placeholder without a
// part is replaced by nothing.
void resource_fill(const char *path, resource_parts *parts, text *out);

#endif
