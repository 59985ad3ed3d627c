#include "tuner/engine/search/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "generator/walk.h"

enum { MOST_LISTED = 250000, PATIENCE = 60 };

// A gain smaller than this is not worth searching on for.
static const double worthwhile = 0.02;
static const double faint_hope = 0.1;

extern const strategy model_strategy, local_strategy, random_strategy, exhaustive_strategy;

const strategy *const strategies[] = {&model_strategy, &local_strategy, &random_strategy,
                                      &exhaustive_strategy, NULL};

kw_status strategy_named(const char *name, const strategy **out) {
  const char *names[COUNT_OF(strategies)];
  size_t count = 0;
  for (; (*out = strategies[count]); count++) {
    names[count] = (*out)->name;
    if (!name || !strcmp(name, names[count])) return KW_OK;
  }
  error_set_unknown("strategy", name, names, count);
  return KW_INVALID;
}

static void start(search *s, space *space, const strategy *how, uint64_t seed) {
  *s = (search){.space = space, .strategy = how, .state = must_alloc(1, how->state_bytes)};
  s->random = hash_bytes(0, &seed, sizeof seed);
}

static void list_point(search *s, const point *p) {
  const size_t length = s->space->param_count;
  if (!s->listed) s->listed = must_alloc((size_t)s->size * length, sizeof *s->listed);
  memcpy(s->listed + s->listed_count++ * length, p->at, length * sizeof *s->listed);
}

kw_status search_start(search *s, space *space, const strategy *how, uint64_t seed) {
  start(s, space, how, seed);
  TRY(space_count(space, SPACE_EFFORT / 2, &s->size));
  for (size_t branch = 0; s->size > 0 && s->size <= MOST_LISTED && branch < space->branch_count;
       branch++) {
    walk w;
    walk_outcome outcome = WALK_FOUND;
    walk_start(&w, space, branch, NULL);
    while (outcome != WALK_DONE && (double)s->listed_count < s->size) {
      TRY(walk_next(&w, SPACE_EFFORT, &outcome));
      if (outcome == WALK_FOUND) list_point(s, &w.at);
    }
  }
  return KW_OK;
}

void search_start_listed(search *s, space *space, const strategy *how, uint64_t seed,
                         const point *points, size_t count) {
  start(s, space, how, seed);
  s->size = (double)count;
  for (size_t i = 0; i < count; i++) list_point(s, &points[i]);
}

void search_free(search *s) {
  if (s->strategy && s->strategy->free_state) s->strategy->free_state(s->state);
  free(s->state);
  free(s->trials);
  free(s->hints);
  free(s->listed);
  index_free(&s->tried);
  *s = (search){0};
}

bool search_tried(const search *s, const point *p) {
  return index_get(&s->tried, point_hash(s->space, p), NULL);
}

static bool is_own(const search *s, const point *p) {
  return s->shards < 2 || point_hash(s->space, p) % s->shards == s->shard;
}

void search_keep_shard(search *s, size_t shard, size_t shards) {
  s->shard = shard;
  s->shards = shards;
}

bool search_may_pick(const search *s, const point *p) {
  return is_own(s, p) && !search_tried(s, p);
}

kw_status search_is_open(search *s, const point *p, bool *open) {
  *open = false;
  return search_may_pick(s, p) ? space_contains(s->space, p, open) : KW_OK;
}

const search_trial *search_best(const search *s) {
  const search_trial *best = NULL;
  for (size_t i = 0; i < s->count; i++) {
    if (s->trials[i].ms > 0 && (!best || s->trials[i].ms < best->ms)) best = &s->trials[i];
  }
  return best;
}

size_t search_below(search *s, size_t limit) {
  s->random++;
  return hash_bytes(0, &s->random, sizeof s->random) % limit;
}

static search_trial *trial_at(search *s, const point *p) {
  size_t position = s->count;
  if (!index_get(&s->tried, point_hash(s->space, p), &position)) {
    index_put(&s->tried, point_hash(s->space, p), position);
    APPEND(s->trials, s->count, (search_trial){*p, 0, true});
  }
  return &s->trials[position];
}

void search_tell(search *s, const point *p, double ms) {
  *trial_at(s, p) = (search_trial){*p, ms, false};
}

void search_hint(search *s, const point *p, bool always) {
  if (always || (s->strategy->learns && is_own(s, p))) APPEND(s->hints, s->hint_count, *p);
}

// A search ends by itself after as many trials without a worthwhile gain as it took to reach the
// last one, and at least PATIENCE. Returns the fraction of those trials that is left.
static double patience_left(const search *s) {
  size_t last_gain = 0, told = 0;
  double level = 0;
  for (; told < s->count && !s->trials[told].pending; told++) {
    const double ms = s->trials[told].ms;
    if (ms > 0 && (level == 0 || ms < (1 - worthwhile) * level)) {
      level = ms;
      last_gain = told + 1;
    }
  }
  return fmax(0, 1 - (double)(told - last_gain) / fmax(PATIENCE, (double)last_gain));
}

double search_hope(const search *s, bool may_settle) {
  if (s->size >= 0 && (double)s->count >= s->size) return 0;
  return fmax(patience_left(s), may_settle && !s->strategy->runs_to_end ? 0 : faint_hope);
}

static bool value_was_tried(const search *s, size_t branch, size_t param, uint16_t value) {
  for (const search_trial *t = s->trials; t < s->trials + s->count; t++) {
    if (t->at.at[param] == value && space_branch_of(s->space, &t->at) == branch) return true;
  }
  return false;
}

// The best point with one value that has never been tried, such as one just added to the template.
static kw_status try_unseen_value(search *s, point *out, bool *found) {
  const search_trial *best = search_best(s);
  const size_t branch = best ? space_branch_of(s->space, &best->at) : 0;
  for (size_t param = 0; best && param < s->space->param_count; param++) {
    const space_values *allowed = &s->space->branches[branch].allowed[param];
    for (size_t i = 0; i < allowed->count && allowed->count <= PATIENCE; i++) {
      *out = best->at;
      out->at[param] = allowed->values[i];
      if (!value_was_tried(s, branch, param, out->at[param])) TRY(search_is_open(s, out, found));
      if (*found) return KW_OK;
    }
  }
  return KW_OK;
}

kw_status search_next(search *s, bool may_settle, point *out, bool *found) {
  *found = false;
  while (!*found && s->hints_used < s->hint_count) {
    *out = s->hints[s->hints_used++];
    *found = !search_tried(s, out);
  }
  if (!*found) {
    const bool settled = may_settle && !s->strategy->runs_to_end && patience_left(s) == 0;
    TRY(settled ? try_unseen_value(s, out, found) : s->strategy->next(s, out, found));
  }
  if (*found) trial_at(s, out);
  return KW_OK;
}
