#include "generator/walk.h"

#include "generator/verdicts.h"

static const space_values *allowed(const walk *w, size_t param) {
  return &w->space->branches[w->branch].allowed[param];
}

// The steps alternate above and below the origin while there is room on both sides.
static void set_step(walk *w, size_t param, size_t step) {
  const space_values *values = allowed(w, param);
  const size_t below = w->origin[param], above = values->count - 1 - below;
  size_t position = step % 2 ? below + (step + 1) / 2 : below - step / 2;
  if (step > 2 * below) position = step;
  if (step > 2 * above) position = values->count - 1 - step;
  w->step[param] = (uint16_t)step;
  w->at.at[param] = values->values[position];
}

void walk_start(walk *w, space *s, size_t branch, const point *origin) {
  *w = (walk){.space = s, .branch = branch};
  for (size_t param = 0; param < s->param_count; param++) {
    for (size_t i = 0; origin && i < allowed(w, param)->count; i++) {
      if (allowed(w, param)->values[i] == origin->at[param]) w->origin[param] = (uint16_t)i;
    }
    set_step(w, param, 0);
  }
}

// Leaves the subtree at the current depth. False if it was the last.
static bool skip(walk *w) {
  for (; w->depth > 0; w->depth--) {
    const size_t param = w->depth - 1, step = w->step[param] + 1U;
    const bool more = step < allowed(w, param)->count;
    set_step(w, param, more ? step : 0);
    if (more) return true;
  }
  return false;
}

// Moves to the next subtree in which every point is valid: a single point if `whole`.
static kw_status advance(walk *w, bool whole, uint64_t effort_limit, walk_outcome *outcome) {
  space *s = w->space;
  for (;;) {
    *outcome = WALK_OUT_OF_EFFORT;
    if (s->effort > effort_limit) return KW_OK;
    *outcome = WALK_DONE;
    if (w->started && !skip(w)) return KW_OK;
    w->started = true;
    verdict result;
    TRY(verdict_of(s, w->branch, &w->at, w->depth, &result));
    while (result == VERDICT_OPEN) TRY(verdict_of(s, w->branch, &w->at, ++w->depth, &result));
    if (result == VERDICT_HOLDS) break;
  }
  if (whole) w->depth = s->param_count;
  *outcome = WALK_FOUND;
  return KW_OK;
}

kw_status walk_next(walk *w, uint64_t effort, walk_outcome *outcome) {
  return advance(w, true, w->space->effort + effort, outcome);
}

kw_status space_count(space *s, uint64_t effort, double *count) {
  const uint64_t limit = s->effort + effort;
  *count = 0;
  for (size_t branch = 0; branch < s->branch_count; branch++) {
    walk w;
    walk_outcome outcome;
    walk_start(&w, s, branch, NULL);
    for (;;) {
      TRY(advance(&w, false, limit, &outcome));
      if (outcome != WALK_FOUND) break;
      double size = 1;
      for (size_t i = w.depth; i < s->param_count; i++) size *= (double)allowed(&w, i)->count;
      *count += size;
    }
    if (outcome == WALK_OUT_OF_EFFORT) {
      *count = -1;
      break;
    }
  }
  return KW_OK;
}
