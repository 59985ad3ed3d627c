// Random search, and the random points that other strategies draw on.
#include <string.h>

#include "generator/walk.h"
#include "tuner/engine/search/search.h"

enum { DRAWS = 200, WALKS = 16 };

// Points that turn out to be tried leave the list, so the last few are found as fast as the first.
static bool draw_listed(search *s, point *out) {
  const size_t length = s->space->param_count, bytes = length * sizeof *s->listed;
  *out = (point){{0}};
  while (s->listed_count > 0) {
    uint16_t *entry = s->listed + search_below(s, s->listed_count) * length;
    memcpy(out->at, entry, bytes);
    if (search_may_pick(s, out)) return true;
    memmove(entry, s->listed + --s->listed_count * length, bytes);
  }
  return false;
}

static size_t draw_combination(search *s, point *out) {
  const size_t branch = search_below(s, s->space->branch_count);
  *out = (point){{0}};
  for (size_t i = 0; i < s->space->param_count; i++) {
    const space_values *allowed = &s->space->branches[branch].allowed[i];
    out->at[i] = allowed->values[search_below(s, allowed->count)];
  }
  return branch;
}

// Where valid points are too rare to hit, this walks to the first open one near a random place.
static kw_status walk_to_open(search *s, point *out, bool *found) {
  walk w;
  walk_outcome outcome;
  const size_t branch = draw_combination(s, out);
  walk_start(&w, s->space, branch, out);
  do {
    TRY(walk_next(&w, SPACE_EFFORT / WALKS, &outcome));
  } while (outcome == WALK_FOUND && !search_may_pick(s, &w.at));
  *out = w.at;
  *found = outcome == WALK_FOUND;
  return KW_OK;
}

kw_status search_random(search *s, point *out, bool *found) {
  *found = s->listed && draw_listed(s, out);
  if (s->listed || s->size == 0) return KW_OK;
  for (int i = 0; i < DRAWS && !*found; i++) {
    draw_combination(s, out);
    TRY(search_is_open(s, out, found));
  }
  for (int i = 0; i < WALKS && !*found; i++) TRY(walk_to_open(s, out, found));
  return KW_OK;
}

const strategy random_strategy = {
    .name = "random",
    .next = search_random,
};
