#include "base/hash_index.h"

#include <stdlib.h>

#include "base/memory.h"

struct index_slot {
  uint64_t hash;
  size_t after;  // the position plus one; 0 if the slot is free
};

static struct index_slot *find(const hash_index *index, uint64_t hash) {
  size_t at = hash & (index->capacity - 1);
  while (index->slots[at].after && index->slots[at].hash != hash)
    at = (at + 1) & (index->capacity - 1);
  return &index->slots[at];
}

static void enlarge(hash_index *index) {
  const hash_index old = *index;
  index->capacity = old.capacity ? 2 * old.capacity : 64;
  index->slots = must_alloc(index->capacity, sizeof *index->slots);
  for (size_t i = 0; i < old.capacity; i++) {
    if (old.slots[i].after) *find(index, old.slots[i].hash) = old.slots[i];
  }
  free(old.slots);
}

void index_put(hash_index *index, uint64_t hash, size_t position) {
  if (2 * index->count >= index->capacity) enlarge(index);
  struct index_slot *slot = find(index, hash);
  index->count += slot->after == 0;
  *slot = (struct index_slot){hash, position + 1};
}

bool index_get(const hash_index *index, uint64_t hash, size_t *position) {
  const size_t after = index->capacity ? find(index, hash)->after : 0;
  if (after && position) *position = after - 1;
  return after != 0;
}

void index_free(hash_index *index) {
  free(index->slots);
  *index = (hash_index){0};
}
