#include "base/resources.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

const char *resource(const char *path) {
  for (const named_text *file = resource_files; file->name; file++) {
    if (!strcmp(file->name, path)) return file->content;
  }
  abort();
}

// The part whose name, and then a closing mark, stand at `at`.
static const named_text *part_at(const char *at, const named_text *parts, size_t count) {
  for (const named_text *part = parts; part < parts + count; part++) {
    const size_t length = strlen(part->name);
    if (!strncmp(at, part->name, length) && at[length] == '@') return part;
  }
  return NULL;
}

void resource_fill(const char *path, const named_text *parts, size_t count, text *out) {
  const char *at = resource(path);
  for (const char *mark; (mark = strchr(at, '@'));) {
    const named_text *part = part_at(mark + 1, parts, count);
    text_add_bytes(out, at, (size_t)(mark - at));
    text_add(out, part ? part->content : "@");
    at = mark + 1 + (part ? strlen(part->name) + 1 : 0);
  }
  text_add(out, at);
  must_have(out->failed ? NULL : out->data);
}
