// The data of the charts, of a size that does not grow with the number of trials.
#include <math.h>
#include <string.h>

#include "tuner/cli/report/history.h"
#include "tuner/formats/json.h"
#include "tuner/formats/number.h"

enum { MOST_POINTS = 200, BINS = 30 };

// A longer pause is one between two runs, and counts as this.
static const double longest_pause = 30;

static double seconds_of(const db_trial *trial) {
  numeric seconds;
  return date_parse(trial->tuned_at, strlen(trial->tuned_at), &seconds) ? seconds.real : 0;
}

// Trials are stamped to the second, so those with one stamp are spread over the time before it.
json_t *history_progress(const history *s) {
  json_t *best = json_array(), *all = json_array();
  double elapsed = 0, best_ms = INFINITY;
  for (size_t first = 0, next = 0; first < s->count; first = next) {
    while (next < s->count && !strcmp(s->trials[next].tuned_at, s->trials[first].tuned_at)) next++;
    const double pause =
        first ? seconds_of(&s->trials[first]) - seconds_of(&s->trials[first - 1]) : 1;
    for (size_t i = first; i < next; i++) {
      const double ms = trial_failed(s->trials[i].status) ? 0 : s->trials[i].ms;
      elapsed += fmax(1, fmin(pause, longest_pause)) / (double)(next - first);
      if (ms <= 0 || !isfinite(ms)) continue;
      if (i % (s->count / MOST_POINTS + 1) == 0)
        json_array_append_new(all, json_pack("[ff]", elapsed, ms));
      if (ms >= best_ms) continue;
      if (json_array_size(best) == MOST_POINTS) json_array_remove(best, 1 + i % (MOST_POINTS - 1));
      json_array_append_new(best, json_pack("[ff]", elapsed, best_ms = ms));
    }
  }
  return json_pack("{sf so so}", "seconds", elapsed, "best", best, "sample", all);
}

json_t *history_spread(const history *s) {
  if (s->timed_count == 0) return json_null();
  const double least = s->latest[0]->ms,
               most = fmax(s->latest[s->timed_count - 1]->ms, 1.2 * least);
  json_int_t counts[BINS] = {0};
  for (size_t i = 0; i < s->timed_count; i++)
    counts[(size_t)fmin(BINS - 1, BINS * log(s->latest[i]->ms / least) / log(most / least))]++;
  json_t *list = json_array();
  for (size_t i = 0; i < BINS; i++) json_array_append_new(list, json_integer(counts[i]));
  return json_pack("{so so so so}", "least_ms", json_positive(least), "most_ms",
                   json_positive(most), "median_ms",
                   json_positive(s->latest[s->timed_count / 2]->ms), "counts", list);
}
