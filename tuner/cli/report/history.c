#include "tuner/cli/report/history.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/hash_index.h"
#include "base/memory.h"
#include "tuner/cli/results.h"
#include "tuner/formats/json.h"

enum { MOST_CAUSES = 20, LONGEST_DETAIL = 2000 };

// Sorts by timestamp first, because the ids of imported trials are not in chronological order.
static int by_time_measured(const void *a, const void *b) {
  const db_trial *x = a, *y = b;
  const int order = strcmp(x->tuned_at, y->tuned_at);
  return order ? order : (x->id > y->id) - (x->id < y->id);
}

static bool is_timed(const db_trial *trial) {
  return trial->ms > 0 && !trial_failed(trial->status);
}

static int by_speed(const void *a, const void *b) {
  const db_trial *x = *(const db_trial *const *)a, *y = *(const db_trial *const *)b;
  if (is_timed(x) != is_timed(y)) return is_timed(y) - is_timed(x);
  return x->ms != y->ms ? (x->ms > y->ms) - (x->ms < y->ms) : (x > y) - (x < y);
}

kw_status history_open(history *s, db *d, const db_problem *problem, const db_winner *winner) {
  size_t count;
  *s = (history){0};
  TRY(db_trials(d, problem, winner ? winner->conditions : NULL, &s->memory, &s->trials, &count));
  if (count == 0) return KW_OK;
  qsort(s->trials, count, sizeof *s->trials, by_time_measured);
  const char *conditions = s->trials[count - 1].conditions;
  for (size_t i = 0; i < count; i++) {
    if (!strcmp(s->trials[i].conditions, conditions)) s->trials[s->count++] = s->trials[i];
  }
  hash_index seen = {0};
  s->latest = must_alloc_in(&s->memory, s->count, sizeof(db_trial *));
  for (size_t i = s->count; i-- > 0;) {
    const uint64_t key = hash_string(0, s->trials[i].config);
    if (index_get(&seen, key, NULL)) continue;
    index_put(&seen, key, 0);
    s->latest[s->latest_count++] = &s->trials[i];
    s->timed_count += is_timed(&s->trials[i]);
  }
  index_free(&seen);
  qsort((void *)s->latest, s->latest_count, sizeof(db_trial *), by_speed);
  return KW_OK;
}

void history_close(history *s) {
  arena_free(&s->memory);
}

typedef struct {
  const db_trial *example;
  size_t count;
} cause;

static int by_count(const void *a, const void *b) {
  const cause *x = a, *y = b;
  return x->count != y->count ? (x->count < y->count) - (x->count > y->count)
                              : (x->example > y->example) - (x->example < y->example);
}

static json_t *cause_json(cause c, const char *status, const char *detail) {
  char cut[LONGEST_DETAIL];
  snprintf(cut, sizeof cut, "%s", detail);
  return json_pack("{ss sI so so}", "status", status, "count", (json_int_t)c.count, "config",
                   json_parsed(c.example->config), "detail", json_text(cut));
}

json_t *history_failures(const history *s) {
  hash_index positions = {0};
  cause *causes = must_alloc(s->latest_count, sizeof *causes);
  for (size_t i = s->timed_count; i < s->latest_count; i++) {
    const db_trial *trial = s->latest[i];
    if (!trial_failed(trial->status)) continue;
    const uint64_t key = cause_of(trial->detail) + trial->status;
    size_t at = positions.count;
    if (!index_get(&positions, key, &at)) index_put(&positions, key, at);
    if (causes[at].count++ == 0) causes[at].example = trial;
  }
  qsort(causes, positions.count, sizeof *causes, by_count);
  for (size_t i = MOST_CAUSES + 1; i < positions.count; i++)
    causes[MOST_CAUSES].count += causes[i].count;
  json_t *list = json_array();
  for (size_t i = 0; i < positions.count && i <= MOST_CAUSES; i++) {
    const bool is_rest = i == MOST_CAUSES && positions.count > MOST_CAUSES + 1;
    const db_trial *example = causes[i].example;
    json_array_append_new(
        list, cause_json(causes[i], is_rest ? "other" : trial_status_names[example->status],
                         example->detail));
  }
  free(causes);
  index_free(&positions);
  return list;
}
