// The winners of captured kernels. The database is read when the first
// program is made, and again only when tuning in the background has added to it. Without one that
// can be read, there are none.
#ifndef KWHET_RUNTIME_LAYER_SERVE_WINNERS_H
#define KWHET_RUNTIME_LAYER_SERVE_WINNERS_H

#include "db/db.h"

typedef struct {
  const db_winner *all;  // also those that gain nothing
  size_t count;
  const db_origin *origins;
  size_t origin_count;
  const char *trouble;  // why the database could not be read, or NULL
} winner_list;

// The list lasts as long as the process, even once a newer one has taken its place.
const winner_list *winners_get(void);
void winners_reload(void);
// The identity of the program that a binary was made from, or 0.
uint64_t winners_origin_of(uint64_t binary);
// The next one from `*at` on whose kernel's name starts with `prefix`, or NULL.
const db_winner *winners_next(const winner_list *known, const char *prefix, size_t *at);

#endif
