// Exhaustive search: every valid point, in the order of the template's lists.
#include "generator/walk.h"
#include "tuner/engine/search/search.h"

typedef struct {
  walk walk;
  size_t branches_begun;
  bool walking;
} exhaustive_state;

static kw_status next(search *s, point *out, bool *found) {
  exhaustive_state *state = s->state;
  *found = false;
  while (!*found && (state->walking || state->branches_begun < s->space->branch_count)) {
    if (!state->walking) walk_start(&state->walk, s->space, state->branches_begun++, NULL);
    walk_outcome outcome;
    TRY(walk_next(&state->walk, 30 * SPACE_EFFORT, &outcome));
    if (outcome == WALK_OUT_OF_EFFORT) {
      return FAIL(KW_UNSUPPORTED, "valid variants are too rare here to list; use another strategy");
    }
    state->walking = outcome == WALK_FOUND;
    *out = state->walk.at;
    *found = state->walking && search_may_pick(s, out);
  }
  return KW_OK;
}

const strategy exhaustive_strategy = {
    .name = "exhaustive",
    .state_bytes = sizeof(exhaustive_state),
    .next = next,
    .runs_to_end = true,
};
