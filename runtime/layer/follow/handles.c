// Open addressing with linear probing, at most half full.
#include "runtime/layer/follow/handles.h"

#include <stdint.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 64 };

struct handle_entry {
  const void *handle;
  void *value;  // NULL if the entry is free
  size_t references;
};

// Multiplying by 2^64 over the golden ratio spreads aligned addresses over the upper bits.
static size_t home_of(const handle_map *map, const void *handle) {
  return (size_t)((uintptr_t)handle * 0x9e3779b97f4a7c15U >> 32) & (map->capacity - 1);
}

static struct handle_entry *probe(const handle_map *map, const void *handle) {
  size_t at = home_of(map, handle);
  while (map->entries[at].value && map->entries[at].handle != handle)
    at = (at + 1) & (map->capacity - 1);
  return &map->entries[at];
}

static bool make_room(handle_map *map) {
  if (2 * (map->count + 1) <= map->capacity) return true;
  struct handle_entry *old = map->entries;
  const size_t old_capacity = map->capacity;
  const size_t capacity = old_capacity ? 2 * old_capacity : FIRST_CAPACITY;
  struct handle_entry *entries = calloc(capacity, sizeof *entries);
  if (!entries) return false;
  map->entries = entries;
  map->capacity = capacity;
  for (size_t i = 0; i < old_capacity; i++) {
    if (old[i].value) *probe(map, old[i].handle) = old[i];
  }
  free(old);
  return true;
}

// The entries that follow are put in again, since a search would now stop short of them.
static void remove_entry(handle_map *map, struct handle_entry *entry) {
  const size_t mask = map->capacity - 1;
  entry->value = NULL;
  map->count--;
  for (size_t at = ((size_t)(entry - map->entries) + 1) & mask; map->entries[at].value;
       at = (at + 1) & mask) {
    const struct handle_entry moved = map->entries[at];
    map->entries[at].value = NULL;
    *probe(map, moved.handle) = moved;
  }
}

bool handles_add(handle_map *map, const void *handle, void *value) {
  mutex_lock(&map->lock);
  const bool has_room = make_room(map);
  if (has_room) {
    struct handle_entry *entry = probe(map, handle);
    map->count += !entry->value;
    *entry = (struct handle_entry){handle, value, 1};
  }
  mutex_unlock(&map->lock);
  return has_room;
}

void *handles_find(handle_map *map, const void *handle) {
  if (map->count == 0) return NULL;
  mutex_lock(&map->lock);
  void *value = probe(map, handle)->value;
  mutex_unlock(&map->lock);
  return value;
}

void handles_retain(handle_map *map, const void *handle) {
  if (map->count == 0) return;
  mutex_lock(&map->lock);
  probe(map, handle)->references++;
  mutex_unlock(&map->lock);
}

void *handles_release(handle_map *map, const void *handle) {
  if (map->count == 0) return NULL;
  mutex_lock(&map->lock);
  struct handle_entry *entry = probe(map, handle);
  void *value = entry->value && --entry->references == 0 ? entry->value : NULL;
  if (value) remove_entry(map, entry);
  mutex_unlock(&map->lock);
  return value;
}
