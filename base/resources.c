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

text *resource_part(resource_parts *parts, const char *name) {
  size_t i = 0;
  while (parts->names[i] && strcmp(parts->names[i], name) != 0) {
    if (++i == MOST_PARTS) abort();
  }
  parts->names[i] = name;
  return &parts->texts[i];
}

static const char *part_named(const resource_parts *parts, const char *name, size_t length) {
  for (size_t i = 0; i < MOST_PARTS && parts->names[i]; i++) {
    if (strlen(parts->names[i]) == length && !strncmp(parts->names[i], name, length))
      return text_string(&parts->texts[i]);
  }
  return "";
}

void resource_fill(const char *path, resource_parts *parts, text *out) {
  static const char letters[] = "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const char *at = resource(path);
  for (const char *mark; (mark = strchr(at, '@'));) {
    const size_t length = strspn(mark + 1, letters);
    const bool is_gap = length > 0 && mark[1 + length] == '@';
    text_add_bytes(out, at, (size_t)(mark - at));
    text_add(out, is_gap ? part_named(parts, mark + 1, length) : "@");
    at = mark + 1 + (is_gap ? length + 1 : 0);
  }
  text_add(out, at);
  for (size_t i = 0; i < MOST_PARTS; i++) text_free(&parts->texts[i]);
  must_have(out->failed ? NULL : out->data);
}
