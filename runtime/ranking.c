// A winner of the shape's own sizes comes first, with or without its leading dimensions. The others
// follow by the gain that they can be counted on for, and the default stands among them.
#include "runtime/ranking.h"

#include <math.h>
#include <string.h>

// What is taken off a gain, in log2, that was measured with another source or driver: about a
// tenth.
static const double discounts[] = {
    [CANDIDATE_EDITED] = 0.15, [CANDIDATE_OTHER_DRIVER] = 0.15, [CANDIDATE_PRESET] = 0.16};
// A winner whose reach was never measured serves up to a factor of two in one size, and no further.
static const double unmeasured_reach = 1;

// Close to its own shape, the finals vouch for a winner too, so a small loss there is taken for
// noise.
static const double near_home = 0.5, least_near_home = 0.85;
// The user's own winner may be level with the default, since it comes with a binary. A preset has
// none.
static const double least_preset_gain = 1.02;

kw_status ranking_start(ranking *r) {
  arena memory = {0};
  const gen_place place = gen_place_of(r->template, r->here->shape, &memory);
  for (candidate *c = r->list->all; c < r->list->all + r->list->count; c++) {
    c->distance = gen_distance(&place, &c->place);
    c->passed_over = !isfinite(c->distance);
    c->gain = 0;
    c->evidence = NULL;
  }
  r->has_gains = false;
  const bool failed = memory.failed;
  arena_free(&memory);
  return failed ? FAIL_MEMORY() : KW_OK;
}

static kw_status estimate_gains(ranking *r) {
  arena memory = {0};
  const gen_place place = gen_place_of(r->template, r->here->shape, &memory);
  for (candidate *c = r->list->all; c < r->list->all + r->list->count; c++) {
    if (c->passed_over) continue;
    if (!c->reach.points) c->reach = reach_of(c->winner, r->template, &r->list->memory);
    c->gain = reach_estimate(&c->reach, &place, &c->evidence);
    const bool is_own = c->kind != CANDIDATE_PRESET;
    if (c->reach.is_measured) {
      if (is_own && c->distance <= near_home && c->gain >= log2(least_near_home))
        c->gain = fmax(c->gain, 0);
      continue;
    }
    if (c->distance > unmeasured_reach) {
      c->gain = fmin(c->gain, unmeasured_reach - c->distance - 1);
    } else if (is_own) {
      c->gain = fmax(c->gain, 0);
    }
  }
  r->has_gains = true;
  const bool failed = memory.failed || r->list->memory.failed;
  arena_free(&memory);
  return failed ? FAIL_MEMORY() : KW_OK;
}

bool ranking_beats_default(const candidate *c) {
  const double least = c->kind == CANDIDATE_PRESET ? least_preset_gain : REACH_LEAST_GAIN;
  return c->distance == 0 || c->gain >= log2(least);
}

static bool comes_before(const ranking *r, const candidate *a, const candidate *b) {
  if (ranking_beats_default(a) != ranking_beats_default(b)) return ranking_beats_default(a);
  const double x = a->gain - discounts[a->kind], y = b->gain - discounts[b->kind];
  if (x != y) return x > y;
  if (a->distance != b->distance) return a->distance < b->distance;
  const char *own = a->winner->problem.shape, *other = b->winner->problem.shape;
  const int by_shape = strcmp(own, other);
  if (by_shape == 0) return strcmp(a->winner->tuned_at, b->winner->tuned_at) > 0;
  return !strcmp(own, r->here->shape) || (strcmp(other, r->here->shape) != 0 && by_shape < 0);
}

// Checking a candidate means generating its variant, so only those that would be returned are
// checked. Until the gains are estimated, only those of the shape's own sizes take part.
static kw_status find_best(const ranking *r, candidate **best) {
  for (;;) {
    *best = NULL;
    for (candidate *c = r->list->all; c < r->list->all + r->list->count; c++) {
      if (c->passed_over || (!r->has_gains && c->distance > 0)) continue;
      if (!*best || comes_before(r, c, *best)) *best = c;
    }
    if (!*best || (*best)->kind != CANDIDATE_UNCHECKED) return KW_OK;
    TRY(candidate_check(*best, r->database, r->template));
  }
}

kw_status ranking_next(ranking *r, candidate **best) {
  TRY(find_best(r, best));
  if (*best || r->has_gains) return KW_OK;
  TRY(estimate_gains(r));
  return find_best(r, best);
}
