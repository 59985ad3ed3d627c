#include "generator/heap.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_SMALL = HEAP_GRAIN * HEAP_CLASSES, CHUNK_BYTES = 32 << 10 };

struct free_block {
  struct free_block *next;
};

static size_t grains_of(size_t size) {
  return (size + HEAP_GRAIN - 1) / HEAP_GRAIN;
}

static void *take(heap *h, size_t size) {
  if (size > LARGEST_SMALL) return malloc(size);
  const size_t grains = grains_of(size), bytes = grains * HEAP_GRAIN;
  struct free_block *block = h->free[grains];
  if (block) {
    h->free[grains] = block->next;
    return block;
  }
  if (h->unused_bytes < bytes) {
    char *chunk = arena_alloc(&h->chunks, CHUNK_BYTES, 1);
    if (!chunk) return NULL;
    h->unused = chunk;
    h->unused_bytes = CHUNK_BYTES;
  }
  h->unused += bytes;
  h->unused_bytes -= bytes;
  return h->unused - bytes;
}

static void give_back(heap *h, struct free_block *block, size_t size) {
  if (size > LARGEST_SMALL) {
    free(block);
  } else if (size > 0) {
    block->next = h->free[grains_of(size)];
    h->free[grains_of(size)] = block;
  }
}

void *heap_resize(heap *h, void *block, size_t old_size, size_t new_size) {
  if (old_size > LARGEST_SMALL && new_size > LARGEST_SMALL) return realloc(block, new_size);
  void *moved = new_size ? take(h, new_size) : NULL;
  if (new_size && !moved) return NULL;
  if (moved && old_size) memcpy(moved, block, old_size < new_size ? old_size : new_size);
  give_back(h, block, old_size);
  return moved;
}

void heap_close(heap *h) {
  arena_free(&h->chunks);
}
