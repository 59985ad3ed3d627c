// The words of a tree, and what is looked up in the source.
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/os/path.h"
#include "tuner/formats/json.h"
#include "tuner/formats/kernels/reader.h"

void put(reader *r, const char *words) {
  text_printf(r->out, "%s ", words);
}

void put_word(reader *r, const char *string) {
  for (const unsigned char *at = (const unsigned char *)(*string ? string : "_"); *at; at++)
    text_printf(r->out, *at <= ' ' || strchr("%()", *at) || *at >= 127 ? "%%%02x" : "%c", *at);
  text_add(r->out, " ");
}

void put_unknown(reader *r, const char *what) {
  put(r, "( unknown");
  put_word(r, what);
  put(r, ")");
}

size_t id_number(reader *r, const char *id) {
  size_t number = r->ids.count + 1;
  const uint64_t hash = hash_string(0, id);
  if (!index_get(&r->ids, hash, &number)) index_put(&r->ids, hash, number);
  return number;
}

bool is_kind(const json_t *node, const char *kind) {
  return !strcmp(json_text_at(node, "kind"), kind);
}

const json_t *child(const json_t *node, size_t position) {
  return json_array_get(json_object_get(node, "inner"), position);
}

size_t child_count(const json_t *node) {
  return json_array_size(json_object_get(node, "inner"));
}

// Inside a macro, a location has the place of its text and that of the macro's use.
static const json_t *location(const json_t *node, const char *end, const char *in_macro) {
  const json_t *whole = json_object_get(json_object_get(node, "range"), end);
  return json_object_get(whole, in_macro) ? json_object_get(whole, in_macro) : whole;
}

static size_t offset_of(const reader *r, const json_t *at) {
  const double offset = json_number_at(at, "offset");
  return offset > 0 && offset <= (double)r->source_length ? (size_t)offset : 0;
}

// Clang gives a line only where it changes, so lines are counted back to the last #line directive.
void put_place(reader *r, const json_t *node) {
  static const char directive[] = "#line ";
  const char *at = r->source + offset_of(r, location(node, "begin", "expansionLoc"));
  unsigned long lines = 0;
  for (; at > r->source && (at[-1] != '\n' || strncmp(at, directive, strlen(directive)) != 0); at--)
    lines += at[-1] == '\n';
  text file = {0}, place = {0};
  char *after = NULL;
  const bool has_directive = !strncmp(at, directive, strlen(directive));
  const unsigned long first = has_directive ? strtoul(at + strlen(directive), &after, 10) : 2;
  if (after) after += strspn(after, " \"");
  if (after) text_add_bytes(&file, after, strcspn(after, "\"\n"));
  text_printf(&place, "%s:%lu", path_name(text_string(&file)), first + lines - 1);
  put_word(r, text_string(&place));
  text_free(&file);
  text_free(&place);
}

// Clang names a location's file only where that changes, which it does for a pasted token.
bool add_last_token(const reader *r, const json_t *node, text *out) {
  const json_t *at = location(node, "end", "spellingLoc");
  const size_t offset = offset_of(r, at);
  const double length = json_number_at(at, "tokLen");
  const char *file = json_text_at(at, "file");
  if (!offset || length < 1 || length > (double)(r->source_length - offset) ||
      (*file && strcmp(file, "<stdin>") != 0))
    return false;
  text_add_bytes(out, r->source + offset, (size_t)length);
  return true;
}
