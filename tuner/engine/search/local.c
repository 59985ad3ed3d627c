// Local search: changes one parameter of the best point that has untried neighbours, by a single
// step if it can. It starts at the default, and at a random point when it has nowhere to go.
#include "tuner/engine/search/search.h"

// Of the open points that differ from `from` in one value, picks a random one of the closest.
static kw_status pick_neighbour(search *s, const point *from, point *out, bool *found) {
  const space_branch *branch = &s->space->branches[space_branch_of(s->space, from)];
  size_t closest = SIZE_MAX, ties = 0;
  for (size_t param = 0; param < s->space->param_count; param++) {
    const space_values *allowed = &branch->allowed[param];
    size_t here = 0;
    while (here + 1 < allowed->count && allowed->values[here] != from->at[param]) here++;
    for (size_t i = 0; i < allowed->count; i++) {
      const size_t steps = i > here ? i - here : here - i;
      point next = *from;
      next.at[param] = allowed->values[i];
      bool open = false;
      if (steps <= closest) TRY(search_is_open(s, &next, &open));
      if (!open) continue;
      ties = steps < closest ? 1 : ties + 1;
      closest = steps;
      if (search_below(s, ties) == 0) *out = next;
    }
  }
  *found = ties > 0;
  return KW_OK;
}

// The fastest trial after `previous` in the order of time, or the fastest of all if that is NULL.
static const search_trial *next_fastest(const search *s, const search_trial *previous) {
  const search_trial *best = NULL;
  for (const search_trial *t = s->trials; t < s->trials + s->count; t++) {
    const bool after = !previous || t->ms > previous->ms || (t->ms == previous->ms && t > previous);
    if (t->ms > 0 && after && (!best || t->ms < best->ms)) best = t;
  }
  return best;
}

static kw_status next(search *s, point *out, bool *found) {
  enum { CENTRES = 8 };
  const search_trial *centre = next_fastest(s, NULL);
  *found = false;
  if (!centre && s->count && s->trials[0].pending)
    TRY(pick_neighbour(s, &s->trials[0].at, out, found));
  for (int i = 0; centre && i < CENTRES && !*found; i++, centre = next_fastest(s, centre)) {
    TRY(pick_neighbour(s, &centre->at, out, found));
  }
  return *found ? KW_OK : search_random(s, out, found);
}

const strategy local_strategy = {
    .name = "local",
    .next = next,
    .learns = true,
};
