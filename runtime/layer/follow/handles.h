// What the layer knows of OpenCL objects, by their handles. Any thread may use a map.
#ifndef KWHET_RUNTIME_LAYER_FOLLOW_HANDLES_H
#define KWHET_RUNTIME_LAYER_FOLLOW_HANDLES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/os/mutex.h"

typedef struct {
  mutex lock;
  struct handle_entry *entries;
  size_t capacity;
  atomic_size_t count;
} handle_map;

#define HANDLE_MAP_EMPTY \
  { .lock = MUTEX_UNLOCKED }

// Adds a handle that has one reference. `value` is not NULL. False if memory runs out.
bool handles_add(handle_map *map, const void *handle, void *value);
// The handle's value, or NULL. It lasts as long as the caller's own reference to the object.
void *handles_find(handle_map *map, const void *handle);
// These follow the program's references, and ignore a handle that was not added. Releasing the last
// one removes the handle and gives its value. Do that before the driver can reuse the handle.
void handles_retain(handle_map *map, const void *handle);
void *handles_release(handle_map *map, const void *handle);

#endif
