#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct arena_block {
  struct arena_block *next;
  max_align_t data[];
};

void *arena_alloc(arena *a, size_t count, size_t size) {
  struct arena_block *block = NULL;
  if (size == 0 || count <= (SIZE_MAX - sizeof *block) / size) {
    block = calloc(1, sizeof *block + count * size);
  }
  if (!block) {
    a->failed = true;
    return NULL;
  }
  block->next = a->blocks;
  a->blocks = block;
  return block->data;
}

char *arena_string(arena *a, const char *string) {
  if (!string) return NULL;
  const size_t size = strlen(string) + 1;
  char *copy = arena_alloc(a, size, 1);
  if (copy) memcpy(copy, string, size);
  return copy;
}

void arena_free(arena *a) {
  while (a->blocks) {
    struct arena_block *next = a->blocks->next;
    free(a->blocks);
    a->blocks = next;
  }
  a->failed = false;
}
