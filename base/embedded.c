#include "base/embedded.h"

#include <string.h>

const char *embedded_find(const char *prefix, const char *name) {
  const size_t length = strlen(prefix);
  for (const named_text *file = embedded_files; file->name; file++) {
    if (!strncmp(file->name, prefix, length) && !strcmp(file->name + length, name)) {
      return file->content;
    }
  }
  return NULL;
}

uint64_t embedded_hash(uint64_t previous, const char *prefix) {
  for (const named_text *file = embedded_files; file->name; file++) {
    if (!strncmp(file->name, prefix, strlen(prefix)))
      previous = hash_string(previous, file->content);
  }
  return previous;
}
