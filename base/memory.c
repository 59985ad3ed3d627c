#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *must_have(void *block) {
  if (block) return block;
  fputs("kwhet: out of memory\n", stderr);
  exit(1);
}

void *must_alloc(size_t count, size_t size) {
  return must_have(calloc(count ? count : 1, size ? size : 1));
}

// The capacity is the smallest power of two that is at least the count.
void *must_grow(void *array, size_t count, size_t size) {
  if (count & (count - 1)) return array;
  return must_have(realloc(array, (count ? 2 * count : 1) * size));
}

void *must_alloc_in(arena *memory, size_t count, size_t size) {
  return must_have(arena_alloc(memory, count, size));
}

const char *must_format(const char *format, ...) {
  static arena lasting;
  va_list args;
  va_start(args, format);
  const size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
  va_end(args);
  char *string = must_alloc_in(&lasting, size, 1);
  va_start(args, format);
  vsnprintf(string, size, format, args);
  va_end(args);
  return string;
}

const char *must_keep(arena *memory, const char *string) {
  return must_have(arena_string(memory, string));
}

const char *must_keep_text(arena *memory, text *t) {
  const char *kept = must_keep(memory, t->failed ? NULL : text_string(t));
  text_free(t);
  return kept;
}

void index_put(hash_index *index, uint64_t hash, size_t position) {
  must_have(index_try_put(index, hash, position) ? index : NULL);
}
