#include "runtime/ranking.h"

#include <math.h>
#include <string.h>

// The penalty that each kind adds to a distance, where 1 is a factor of two in one size. So a
// preset for this very shape beats a winner for one that is over four times as large.
static const double penalties[] = {
    [CANDIDATE_EDITED] = 1.5, [CANDIDATE_OTHER_DRIVER] = 1.5, [CANDIDATE_PRESET] = 2};

enum { NEIGHBOURS = 3 };

// The slowdown assumed at a shape where a winner was not tried, the cap on the slowdown at any one
// shape, and the factor by which a winner must beat a nearer one to be preferred.
static const double untried_slowdown = 1.5, worst_slowdown = 4, clear_lead = 1.1;

kw_status ranking_start(const ranking *r) {
  arena memory = {0};
  const gen_place place = gen_place_of(r->template, r->here->shape, &memory);
  for (candidate *c = r->list->all; c < r->list->all + r->list->count; c++) {
    c->distance = gen_distance(&place, &c->place);
    c->passed_over = !isfinite(c->distance);
  }
  const bool failed = memory.failed;
  arena_free(&memory);
  return failed ? FAIL_MEMORY() : KW_OK;
}

static bool comes_before(const candidate *a, const candidate *b) {
  const double x = a->distance + penalties[a->kind], y = b->distance + penalties[b->kind];
  if (x != y) return x < y;
  const int by_shape = strcmp(a->winner->problem.shape, b->winner->problem.shape);
  return by_shape ? by_shape < 0 : strcmp(a->winner->tuned_at, b->winner->tuned_at) > 0;
}

// The first eligible candidate that comes after `previous`, which may be NULL. Checking a candidate
// means generating its variant, so only those that would be returned are checked.
static kw_status following(const ranking *r, const candidate *previous, candidate **out) {
  for (;;) {
    *out = NULL;
    for (candidate *c = r->list->all; c < r->list->all + r->list->count; c++) {
      if (c->passed_over || (previous && !comes_before(previous, c))) continue;
      if (!*out || comes_before(c, *out)) *out = c;
    }
    if (!*out || (*out)->kind != CANDIDATE_UNCHECKED) return KW_OK;
    TRY(candidate_check(*out, r->database, r->template));
  }
}

// A geometric mean over the neighbours' shapes, in which the nearer count for more.
static double expected_slowdown(const candidate *c, candidate *const *neighbours, size_t count) {
  double sum = 0, weights = 0;
  for (size_t i = 0; i < count; i++) {
    const double measured = candidate_slowdown(c, neighbours[i]);
    const double weight = pow(neighbours[i]->distance, -2);
    sum += weight * log(measured > 0 ? fmin(measured, worst_slowdown) : untried_slowdown);
    weights += weight;
  }
  return exp(sum / weights);
}

static kw_status consult_measurements(const ranking *r, candidate **best) {
  candidate *neighbours[NEIGHBOURS], *next = *best;
  size_t count = 0;
  while (next && next->kind == CANDIDATE_CURRENT) {
    TRY(candidate_load_trials(r->list, next, r->database, r->template, r->here));
    neighbours[count++] = next;
    if (count == NEIGHBOURS) break;
    TRY(following(r, next, &next));
  }
  double to_beat = count ? expected_slowdown(*best, neighbours, count) / clear_lead : 0;
  for (size_t i = 1; i < count; i++) {
    const double slowdown = expected_slowdown(neighbours[i], neighbours, count);
    if (slowdown >= to_beat || candidate_slowdown(neighbours[i], neighbours[0]) == 0) continue;
    *best = neighbours[i];
    to_beat = slowdown;
  }
  return KW_OK;
}

kw_status ranking_next(const ranking *r, candidate **best, const candidate **outdone) {
  TRY(following(r, NULL, best));
  const candidate *nearest = *best;
  if (nearest && nearest->distance > 0) TRY(consult_measurements(r, best));
  *outdone = *best == nearest ? NULL : nearest;
  return KW_OK;
}
