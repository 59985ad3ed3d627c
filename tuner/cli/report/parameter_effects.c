// Which parameters matter. One's share is the part of the variance of log time that its values
// explain (omega squared). A value's cost is the best time with it, over the best time of all.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/hash_index.h"
#include "base/memory.h"
#include "generator/space.h"
#include "tuner/cli/report/history.h"
#include "tuner/formats/json.h"

enum { MOST_LEVELS = 24, MOST_TRACKED = 4096, LEAST_REPEATS = 3 };

typedef struct {
  json_t *value;
  size_t count;
  double best_ms, log_sum;
  uint16_t seen_as;  // its place in the order of first sight, which is that of speed
} level;

typedef struct {
  json_t *name;
  level *levels;
  size_t count, position;
  double square_sum, share;
} factor;

typedef struct {
  factor factors[SPACE_MOST_PARAMS];
  size_t count;
  hash_index by_name, by_value;
  uint16_t (*points)[SPACE_MOST_PARAMS];  // for each timed trial: its levels, from 1
} analysis;

// A stored configuration is a flat JSON object without spaces. It is scanned by hand, because
// parsing it into a tree would take ten times as long.
static size_t token_length(const char *at) {
  if (*at != '"') return strcspn(at, ",:}");
  size_t length = 1;
  while (at[length] && at[length] != '"') length += at[length] == '\\' && at[length + 1] ? 2 : 1;
  return length + (at[length] != '\0');
}

static json_t *token_json(const char *at, size_t length) {
  json_t *value = json_loadb(at, length, JSON_DECODE_ANY, NULL);
  return value ? value : json_string("?");
}

static void observe(analysis *a, const char *name, const char *value, size_t trial, double ms) {
  const uint64_t name_key = hash_bytes(0, name, (size_t)(value - name));
  const uint64_t value_key = hash_bytes(name_key, value, token_length(value));
  size_t position = a->count, at;
  if (!index_get(&a->by_name, name_key, &position)) {
    if (a->count == SPACE_MOST_PARAMS) return;
    index_put(&a->by_name, name_key, position);
    a->factors[a->count++] = (factor){token_json(name, token_length(name)), .position = position};
  }
  factor *f = &a->factors[position];
  if (!f->levels || !index_get(&a->by_value, value_key, &at)) {
    if ((at = f->count) == MOST_TRACKED) return;
    index_put(&a->by_value, value_key, at);
    APPEND(f->levels, f->count,
           (level){token_json(value, token_length(value)), 0, ms, 0, (uint16_t)(at + 1)});
  }
  f->levels[at].count++;
  f->levels[at].log_sum += log(ms);
  f->square_sum += log(ms) * log(ms);
  a->points[trial][position] = (uint16_t)(at + 1);
}

// "algorithm" is the first field. Trials of other algorithms than the winner's count only for it.
static void observe_all(analysis *a, const history *s, const char *winner) {
  static const char key[] = "{\"algorithm\":";
  const size_t prefix =
      strncmp(winner, key, strlen(key)) ? 0 : strlen(key) + token_length(winner + strlen(key));
  for (size_t i = 0; i < s->timed_count; i++) {
    const char *config = s->latest[i]->config;
    for (const char *name = config; *name && *++name == '"';) {
      const char *value = name + token_length(name);
      if (*value++ != ':') break;
      observe(a, name, value, i, s->latest[i]->ms);
      if (strncmp(config, winner, prefix) != 0) break;
      name = value + token_length(value);
    }
  }
}

static double share_of(const factor *f) {
  double count = 0, sum = 0, explained = 0;
  for (const level *l = f->levels; l < f->levels + f->count; l++) {
    count += (double)l->count;
    sum += l->log_sum;
    explained += l->log_sum * l->log_sum / (double)l->count;
  }
  const double total = f->square_sum - sum * sum / count, between = explained - sum * sum / count;
  const double levels = (double)f->count,
               noise = count > levels ? (total - between) / (count - levels) : 0;
  return total > 1e-9 ? fmin(1, fmax(0, (between - (levels - 1) * noise) / (total + noise))) : 0;
}

static int by_share(const void *a, const void *b) {
  const factor *x = a, *y = b;
  return x->share != y->share ? (x->share < y->share) - (x->share > y->share)
                              : (int)x->position - (int)y->position;
}

static int by_value(const void *a, const void *b) {
  const json_t *x = ((const level *)a)->value, *y = ((const level *)b)->value;
  if (json_is_string(x) && json_is_string(y))
    return strcmp(json_string_value(x), json_string_value(y));
  if (json_is_string(x) || json_is_string(y)) return json_is_string(x) - json_is_string(y);
  const double m = json_number_value(x) + json_is_true(x),
               n = json_number_value(y) + json_is_true(y);
  return (m > n) - (m < n);
}

// Of many values, the fastest are shown.
static size_t shown_levels(const factor *f) {
  return f->count < MOST_LEVELS ? f->count : MOST_LEVELS;
}

// Unless its values recur, a parameter's effect cannot be told from that of others that varied too.
static bool has_share(const analysis *a, const factor *f) {
  size_t trials = 0, varying = 0;
  for (size_t i = 0; i < f->count; i++) trials += f->levels[i].count;
  for (size_t i = 0; i < a->count; i++) varying += a->factors[i].count > 1;
  return varying == 1 || trials >= f->count + LEAST_REPEATS;
}

static json_t *factor_json(const analysis *a, factor *f) {
  const double best_ms = f->levels[0].best_ms;
  json_t *values = json_array();
  qsort(f->levels, shown_levels(f), sizeof *f->levels, by_value);
  for (const level *l = f->levels; l < f->levels + shown_levels(f); l++) {
    json_array_append_new(
        values, json_pack("{sO so so so sI}", "value", l->value, "cost",
                          json_positive(l->best_ms / best_ms), "best_ms", json_positive(l->best_ms),
                          "typical_ms", json_positive(exp(l->log_sum / (double)l->count)), "trials",
                          (json_int_t)l->count));
  }
  return json_pack("{sO so so}", "name", f->name, "share",
                   has_share(a, f) ? json_real(f->share) : json_null(), "values", values);
}

static json_t *heat_json(const analysis *a, const history *s, const factor *across,
                         const factor *down) {
  double best[MOST_LEVELS + 1][MOST_LEVELS + 1] = {0};
  for (size_t i = s->timed_count; i-- > 0;) {
    const size_t x = a->points[i][across->position], y = a->points[i][down->position];
    if (x <= MOST_LEVELS && y <= MOST_LEVELS) best[y][x] = s->latest[i]->ms;
  }
  json_t *rows = json_array();
  for (size_t y = 0; y < shown_levels(down); y++) {
    json_t *row = json_array();
    for (size_t x = 0; x < shown_levels(across); x++)
      json_array_append_new(
          row, json_positive(best[down->levels[y].seen_as][across->levels[x].seen_as]));
    json_array_append_new(rows, row);
  }
  return json_pack("{sO sO so}", "across", across->name, "down", down->name, "ms", rows);
}

json_t *history_parameters(const history *s, const char *config, json_t **heat) {
  analysis a = {.points = must_alloc(s->timed_count, sizeof *a.points)};
  observe_all(&a, s, config);
  for (size_t i = 0; i < a.count; i++) a.factors[i].share = share_of(&a.factors[i]);
  qsort(a.factors, a.count, sizeof *a.factors, by_share);
  json_t *list = json_array();
  const factor *pair[2];
  size_t paired = 0;
  for (factor *f = a.factors; f < a.factors + a.count; f++) {
    if (f->count < 2) continue;
    json_array_append_new(list, factor_json(&a, f));
    if (paired < 2 && strcmp(json_string_value(f->name), "algorithm") != 0) pair[paired++] = f;
  }
  if (heat) *heat = paired == 2 ? heat_json(&a, s, pair[0], pair[1]) : json_null();
  for (factor *f = a.factors; f < a.factors + a.count; f++) {
    for (size_t i = 0; i < f->count; i++) json_decref(f->levels[i].value);
    json_decref(f->name);
    free(f->levels);
  }
  index_free(&a.by_name);
  index_free(&a.by_value);
  free((void *)a.points);
  return list;
}
