#include "base/hash_index.h"

#include <stdlib.h>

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

static bool enlarge(hash_index *index) {
  const hash_index old = *index;
  const size_t capacity = old.capacity ? 2 * old.capacity : 64;
  struct index_slot *slots = calloc(capacity, sizeof *slots);
  if (!slots) return false;
  *index = (hash_index){slots, old.count, capacity};
  for (size_t i = 0; i < old.capacity; i++) {
    if (old.slots[i].after) *find(index, old.slots[i].hash) = old.slots[i];
  }
  free(old.slots);
  return true;
}

bool index_try_put(hash_index *index, uint64_t hash, size_t position) {
  if (2 * index->count >= index->capacity && !enlarge(index)) return false;
  struct index_slot *slot = find(index, hash);
  index->count += slot->after == 0;
  *slot = (struct index_slot){hash, position + 1};
  return true;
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
