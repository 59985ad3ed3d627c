// A search of one space: what has been tried, and a strategy that picks what to try next.
//
// Several points may be out being measured at once. Given the same seed and the same sequence of
// calls and times, a search picks the same points.
#ifndef KWHET_TUNER_ENGINE_SEARCH_SEARCH_H
#define KWHET_TUNER_ENGINE_SEARCH_SEARCH_H

#include "base/hash_index.h"
#include "generator/space.h"

typedef struct {
  point at;
  double ms;  // 0 if it failed, or is still pending
  bool pending;
} search_trial;

typedef struct search search;

typedef struct {
  const char *name;
  size_t state_bytes;  // of zeroed memory for `search.state`
  // Picks a valid point that has not been tried, or finds that it knows of none.
  kw_status (*next)(search *s, point *out, bool *found);
  void (*free_state)(void *state);  // may be NULL
  bool learns;       // its picks depend on the times so far, so it starts from the hints
  bool runs_to_end;  // does not stop by itself while points are left
} strategy;

struct search {
  space *space;
  double size;  // the number of valid points, or -1 if there are too many to count
  search_trial *trials;
  size_t count;
  const strategy *strategy;
  void *state;
  uint64_t random;
  point *hints;
  size_t hint_count, hints_used;
  uint16_t *listed;  // every valid point, packed, if there are few enough
  size_t listed_count;
  hash_index tried;
  size_t shard, shards;
};

// The first is the default. The last is NULL.
extern const strategy *const strategies[];
// A NULL name gives the default.
kw_status strategy_named(const char *name, const strategy **out);

// Call search_free whatever the outcome.
kw_status search_start(search *s, space *space, const strategy *how, uint64_t seed);
// Likewise, for a space whose valid points are exactly `points`.
void search_start_listed(search *s, space *space, const strategy *how, uint64_t seed,
                         const point *points, size_t count);
void search_free(search *s);

// Restricts the search to part `shard` of `shards`, and to points that are hinted `always`. A
// point's part depends on nothing but the space.
void search_keep_shard(search *s, size_t shard, size_t shards);
// Puts a valid point ahead of the strategy's own choices, if the strategy takes hints or `always`.
void search_hint(search *s, const point *p, bool always);
// The next point to measure, which becomes pending. With `may_settle`, the search ends once more of
// it is unlikely to pay.
kw_status search_next(search *s, bool may_settle, point *out, bool *found);
// Gives the time of a point, or 0 if it failed. It need not have come from search_next.
void search_tell(search *s, const point *p, double ms);
// How promising more search is: 1 just after a worthwhile gain, 0 where search_next would end it.
double search_hope(const search *s, bool may_settle);

// For strategies.

bool search_tried(const search *s, const point *p);
// Whether `p` is untried, and not another shard's.
bool search_may_pick(const search *s, const point *p);
// Whether it is valid as well.
kw_status search_is_open(search *s, const point *p, bool *open);
// The fastest trial, or NULL.
const search_trial *search_best(const search *s);
// A random number below `limit`.
size_t search_below(search *s, size_t limit);
// A random valid point that has not been tried.
kw_status search_random(search *s, point *out, bool *found);

#endif
