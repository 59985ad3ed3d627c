// Allocations that are freed together. A zeroed arena is empty and ready.
#ifndef KWHET_BASE_ARENA_H
#define KWHET_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  struct arena_block *blocks;
  bool failed;  // some allocation returned NULL
} arena;

// Zeroed memory for `count` elements, or NULL.
void *arena_alloc(arena *a, size_t count, size_t size);
// A copy of `string`; NULL if that is NULL or memory ran out.
char *arena_string(arena *a, const char *string);
void arena_free(arena *a);

#endif
