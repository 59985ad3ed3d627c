// Lua's memory. A plan makes and drops about a thousand small blocks, which malloc would spend a
// fifth of its time on, so those come from lists of free ones. A zeroed heap is empty and ready.
#ifndef KWHET_GENERATOR_HEAP_H
#define KWHET_GENERATOR_HEAP_H

#include "base/arena.h"

enum { HEAP_GRAIN = 16, HEAP_CLASSES = 32 };

typedef struct {
  struct free_block *free[HEAP_CLASSES + 1];  // by size, in grains
  char *unused;                               // the rest of the newest chunk
  size_t unused_bytes;
  arena chunks;
} heap;

// Like realloc, except that a size of 0 frees. `old_size` is 0 for a new block.
void *heap_resize(heap *h, void *block, size_t old_size, size_t new_size);
// Every block must have been freed.
void heap_close(heap *h);

#endif
