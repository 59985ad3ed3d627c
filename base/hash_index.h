// A map from 64-bit hashes to positions in some array. A zeroed one is empty.
#ifndef KWHET_BASE_HASH_INDEX_H
#define KWHET_BASE_HASH_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  struct index_slot *slots;
  size_t count, capacity;
} hash_index;

// Replaces any position that the hash had. False if memory runs out; the command has index_put.
bool index_try_put(hash_index *index, uint64_t hash, size_t position);
// `position` may be NULL.
bool index_get(const hash_index *index, uint64_t hash, size_t *position);
void index_free(hash_index *index);

#endif
