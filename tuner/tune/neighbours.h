// Which winners have yet to be tried at the tuned shapes around them. Those trials are what tells a
// plan, at a shape in between, which winner to take.
#ifndef KWHET_TUNER_TUNE_NEIGHBOURS_H
#define KWHET_TUNER_TUNE_NEIGHBOURS_H

#include "tuner/tune/agenda.h"
#include "tuner/tune/pool.h"

// A shape receives the winners of its nearest few, and of those that have it among theirs.
enum { NEIGHBOURS = 3, MOST_GUESTS = 12 };

typedef struct {
  const char *shape;
  const char *guests[MOST_GUESTS];  // configurations
  size_t guest_count;
} visit;

// The visits that are owed to and from the shapes of `items`, which are of the pool's template.
kw_status neighbours_owed(db *d, const pool *p, const agenda_item *items, size_t item_count,
                          arena *memory, visit **visits, size_t *count);

#endif
