// A variant's source, which the variants of many shapes share: copying it would take a fifth of a
// plan's time. It may be released from any thread.
#ifndef KWHET_GENERATOR_SHARED_SOURCE_H
#define KWHET_GENERATOR_SHARED_SOURCE_H

#include <lua.h>
#include <stdatomic.h>
#include <stdint.h>

#include "base/arena.h"

typedef struct shared_source {
  atomic_size_t users;
  const char *text, *located, *options, *reads;
  uint64_t hash;  // of the options, and the text without comments and spacing
  arena memory;
} shared_source;

// For a sandbox reader: a new reference to the source in the table on top of the stack. The table
// keeps a reference of its own.
shared_source *shared_source_take(lua_State *lua);
// Accepts NULL.
void shared_source_release(shared_source *source);

#endif
