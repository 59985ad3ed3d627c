// kwhet replay
#include <math.h>
#include <stdio.h>

#include "base/os/clock.h"
#include "tuner/cli/context.h"
#include "tuner/cli/table.h"
#include "tuner/engine/search/search.h"
#include "tuner/formats/figures.h"
#include "tuner/formats/json.h"
#include "tuner/formats/recordings/recording.h"

// The cost of choosing is averaged over the last trials of each run, where it is greatest.
enum { LAST_TRIALS = 10 };

typedef struct {
  recording recording;
  const strategy *strategy;
  uint64_t trials, repeats, seed;
  double optimum_ms, score_sum, worst_score;
  double choosing_seconds, choices, trial_sum;
  json_t *runs, *scores;
} replay;

// The strategy sees the space, and the time of each point that it has asked for. Nothing else.
static kw_status run_search(replay *r, search *s, json_t *rows) {
  double seconds[LAST_TRIALS] = {0};
  while (!r->trials || s->count < r->trials) {
    point p;
    bool found;
    size_t row = 0;
    const double start = os_seconds();
    TRY(search_next(s, r->trials == 0, &p, &found));
    if (!found) break;
    seconds[s->count % LAST_TRIALS] = os_seconds() - start;
    index_get(&r->recording.rows, point_hash(s->space, &p), &row);
    search_tell(s, &p, r->recording.ms[row]);
    json_array_append_new(rows, json_integer((json_int_t)r->recording.numbers[row]));
  }
  for (size_t i = 0; i < LAST_TRIALS; i++) r->choosing_seconds += seconds[i];
  r->choices += fmin((double)s->count, LAST_TRIALS);
  return KW_OK;
}

static kw_status run_once(replay *r, uint64_t repeat) {
  search s;
  json_t *rows = json_array();
  json_array_append_new(r->runs, rows);
  search_start_listed(&s, &r->recording.space, r->strategy, r->seed * 1000003 + repeat,
                      r->recording.points, r->recording.count);
  const kw_status status = run_search(r, &s, rows);
  const search_trial *best = search_best(&s);
  const double score = best ? r->optimum_ms / best->ms : 0;
  json_array_append_new(r->scores, json_real(score));
  r->score_sum += score;
  r->worst_score = fmin(r->worst_score, score);
  r->trial_sum += (double)s.count;
  search_free(&s);
  return status;
}

static void print(const replay *r, bool json) {
  const double repeats = (double)r->repeats, choice_ms = 1e3 * r->choosing_seconds / r->choices;
  if (json) {
    json_print(json_pack("{ss sI so sf sO sf sO}", "strategy", r->strategy->name, "variants",
                         (json_int_t)r->recording.count, "optimum_ms", json_positive(r->optimum_ms),
                         "score", r->score_sum / repeats, "scores", r->scores, "choice_ms",
                         choice_ms, "runs", r->runs));
    return;
  }
  printf("%s search, %.0f of %zu variants, %.0f repeats\n", r->strategy->name,
         r->trial_sum / repeats, r->recording.count, repeats);
  printf(
      "  score     %.3f on average and %.3f at worst (the optimum, %s, over the best time found)\n",
      r->score_sum / repeats, r->worst_score, format_ms(r->optimum_ms));
  printf("  choosing  %s a trial, at the end\n", format_ms(choice_ms));
}

static kw_status play(replay *r, const invocation *given) {
  TRY(option_integer(given, "--trials", 1, UINT32_MAX, &r->trials));
  TRY(option_integer(given, "--repeats", 1, 1000000, &r->repeats));
  TRY(option_integer(given, "--seed", 0, UINT64_MAX, &r->seed));
  TRY(strategy_named(option_text(given, "--strategy"), &r->strategy));
  TRY(recording_read(given->operands[0], option_text(given, "--by-time") != NULL, &r->recording));
  for (size_t i = 0; i < r->recording.count; i++) {
    const double ms = r->recording.ms[i];
    if (ms > 0 && (r->optimum_ms == 0 || ms < r->optimum_ms)) r->optimum_ms = ms;
  }
  for (uint64_t repeat = 0; repeat < r->repeats; repeat++) TRY(run_once(r, repeat));
  print(r, option_text(given, "--json") != NULL);
  return KW_OK;
}

static kw_status run(context *c, const invocation *given) {
  (void)c;
  replay r = {.repeats = 1, .worst_score = 1, .runs = json_array(), .scores = json_array()};
  const kw_status status = play(&r, given);
  json_decref(r.runs);
  json_decref(r.scores);
  recording_free(&r.recording);
  return status;
}

static const option options[] = {
    {"--trials", "N", "the most variants in a run (default: until the search stops by itself)",
     false},
    {"--repeats", "N", "runs, each with its own seed (default: 1)", false},
    {"--strategy", "NAME", "model (the default), local, random or exhaustive", false},
    {"--by-time", NULL, "go by the times in a file whose objective is something else", false},
    {"--seed", "N", "for the runs' seeds (default: 0)", false},
    {0},
};

const command replay_command = {
    "replay", "FILE", "Score a search strategy on a recorded space", 1, 1, options, run};
