// Model-based search. A Gaussian process learns each point's speed: the best time over its time,
// and 0 if it failed. The next point is the one with the greatest expected improvement among the
// neighbours of the fastest points, some random points, and the neighbours of the best of those.
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "tuner/engine/search/features.h"
#include "tuner/engine/search/search.h"

enum { OPENING = 8 };  // trials before there is a model
enum { CENTRES = 5, MUTANTS = 300, RANDOM_POINTS = 400, CLIMBS = 3 };
enum { MOST_VALUES_TRIED = 32, MOST_PENDING = 32 };

typedef struct {
  gaussian *model;
  feature_set features;
} model_state;

// The choice of one point.
typedef struct {
  search *search;
  const model_state *state;
  double best_value;
  hash_index weighed;
  point leader;
  double improvement;  // the leader's; below 0 while there is none
} choice;

static int fastest_first(const void *a, const void *b) {
  const search_trial *x = *(const search_trial *const *)a, *y = *(const search_trial *const *)b;
  const double x_speed = x->ms > 0 ? 1 / x->ms : -x->pending,
               y_speed = y->ms > 0 ? 1 / y->ms : -y->pending;
  return x_speed != y_speed ? (x_speed < y_speed) - (x_speed > y_speed) : (x > y) - (x < y);
}

// When there are too many trials to model, the fastest are kept, and an even sample of the rest.
static size_t sampled(size_t i, size_t kept, size_t total) {
  const size_t whole = kept / 2;
  return i < whole ? i : whole + (i - whole) * (total - whole) / (kept - whole);
}

// Returns the value of the best point.
static double train(const search *s, model_state *state, const search_trial **ranked,
                    size_t known) {
  gaussian *g = state->model;
  const size_t pending = s->count - known < MOST_PENDING ? s->count - known : MOST_PENDING;
  g->known = known + pending > GAUSSIAN_MOST_POINTS ? GAUSSIAN_MOST_POINTS - pending : known;
  g->count = g->known + pending;
  double mean = 0;
  for (size_t i = 0; i < g->count; i++) {
    const search_trial *t =
        ranked[i < g->known ? sampled(i, g->known, known) : s->count - 1 - (i - g->known)];
    features_of(&state->features, s->space, &t->at, &g->x[0][i], GAUSSIAN_MOST_POINTS);
    g->y[i] = t->ms > 0 ? ranked[0]->ms / t->ms : 0;
    mean += g->y[i] / (double)g->known;
  }
  for (size_t i = 0; i < g->known; i++) g->y[i] -= mean;
  gaussian_fit(g, g->steps == 0 ? 10 : g->known < 64 ? 3 : 1);
  return g->y[0];
}

static kw_status weigh(choice *c, const point *p) {
  const space *space = c->search->space;
  const uint64_t hash = point_hash(space, p);
  bool open = false;
  if (!index_get(&c->weighed, hash, NULL)) TRY(search_is_open(c->search, p, &open));
  if (!open) return KW_OK;
  index_put(&c->weighed, hash, 0);
  float x[GAUSSIAN_MOST_FEATURES];
  features_of(&c->state->features, space, p, x, 1);
  const double improvement =
      fmax(0, gaussian_improvement(c->state->model, x, c->best_value, c->improvement));
  if (improvement > c->improvement) {
    c->improvement = improvement;
    c->leader = *p;
  }
  return KW_OK;
}

// Of a long list of values, half of those tried are close to the centre's and half are anywhere.
static uint16_t other_value(search *s, const space_values *allowed, uint16_t here, size_t i) {
  if (allowed->count <= MOST_VALUES_TRIED) return allowed->values[i];
  size_t at = 0;
  while (at + 1 < allowed->count && allowed->values[at] != here) at++;
  at += allowed->count + i - MOST_VALUES_TRIED / 4;
  return allowed
      ->values[i < MOST_VALUES_TRIED / 2 ? at % allowed->count : search_below(s, allowed->count)];
}

static kw_status weigh_neighbours(choice *c, point centre) {
  const space *space = c->search->space;
  const space_values *allowed = space->branches[space_branch_of(space, &centre)].allowed;
  for (size_t param = 0; param < space->param_count; param++) {
    point p = centre;
    for (size_t i = 0; i < allowed[param].count && i < MOST_VALUES_TRIED; i++) {
      p.at[param] = other_value(c->search, &allowed[param], centre.at[param], i);
      TRY(weigh(c, &p));
    }
  }
  return KW_OK;
}

// Changing two or three values at once gets past constraints that tie parameters together.
static kw_status weigh_mutant(choice *c, point p) {
  search *s = c->search;
  const space_values *allowed = s->space->branches[space_branch_of(s->space, &p)].allowed;
  for (size_t changes = 2 + search_below(s, 2); changes > 0; changes--) {
    const size_t param = search_below(s, s->space->param_count);
    p.at[param] = allowed[param].values[search_below(s, allowed[param].count)];
  }
  return weigh(c, &p);
}

static kw_status choose(choice *c, const search_trial **ranked, size_t known) {
  search *s = c->search;
  const size_t centres = known < CENTRES ? known : CENTRES;
  for (size_t i = 0; i < centres; i++) TRY(weigh_neighbours(c, ranked[i]->at));
  for (size_t i = 0; i < MUTANTS; i++) TRY(weigh_mutant(c, ranked[search_below(s, centres)]->at));
  // In a space that is too large to list, random points can be costly to find.
  const uint64_t effort_limit = s->space->effort + SPACE_EFFORT / 400;
  bool found = true;
  for (size_t i = 0; i < RANDOM_POINTS && found && (s->listed || s->space->effort < effort_limit);
       i++) {
    point p;
    TRY(search_random(s, &p, &found));
    if (found) TRY(weigh(c, &p));
  }
  double before = -1;
  for (size_t i = 0; i < CLIMBS && c->improvement > before; i++) {
    before = c->improvement;
    TRY(weigh_neighbours(c, c->leader));
  }
  return KW_OK;
}

static kw_status next(search *s, point *out, bool *found) {
  size_t known = 0;
  for (size_t i = 0; i < s->count; i++) known += !s->trials[i].pending;
  if (s->count < OPENING || known < 2 || !search_best(s)) return search_random(s, out, found);
  model_state *state = s->state;
  if (!state->model) {
    state->model = must_alloc(1, sizeof *state->model);
    features_choose(&state->features, s->space, state->model);
  }
  const search_trial **ranked = must_alloc(s->count, sizeof(search_trial *));
  for (size_t i = 0; i < s->count; i++) ranked[i] = &s->trials[i];
  qsort((void *)ranked, s->count, sizeof(search_trial *), fastest_first);
  choice c = {
      .search = s, .state = state, .best_value = train(s, state, ranked, known), .improvement = -1};
  const kw_status status = choose(&c, ranked, known);
  index_free(&c.weighed);
  free((void *)ranked);
  *out = c.leader;
  *found = c.improvement >= 0;
  return status || *found ? status : search_random(s, out, found);
}

static void free_state(void *memory) {
  model_state *state = memory;
  free(state->model);
  arena_free(&state->features.memory);
}

const strategy model_strategy = {
    .name = "model",
    .state_bytes = sizeof(model_state),
    .next = next,
    .free_state = free_state,
    .learns = true,
};
