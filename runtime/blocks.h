// The bytes that an array takes in a buffer, where it may have gaps between its rows.
#ifndef KWHET_RUNTIME_BLOCKS_H
#define KWHET_RUNTIME_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>

// Rows of `length` bytes start `pitch` bytes apart, from `from` on. The last one ends at `to`.
typedef struct {
  size_t from, to, length, pitch;
} block;

// Whether two blocks of one buffer share a byte.
bool blocks_overlap(const block *a, const block *b);

#endif
