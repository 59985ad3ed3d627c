// Working through a request: sharing out the time, searching each problem, trying each template's
// winners at the shapes around their own, and measuring how far they reach.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/clock.h"
#include "tuner/engine/engine.h"
#include "tuner/engine/schedule/cover_range.h"
#include "tuner/engine/schedule/likely_gain.h"
#include "tuner/engine/schedule/measure_reach.h"
#include "tuner/engine/schedule/neighbours.h"
#include "tuner/engine/stages/pipeline.h"
#include "tuner/engine/stages/stage.h"

// Shares of the time: for neighbours' winners, and with SHARE_BY_GAIN for the first searches.
static const double neighbours_share = 0.1, first_searches_share = 0.5;
// Shares for measuring the winners' reach, and for comparing those of a range all over it. With
// SHARE_BY_GAIN the reach gets more, since those few winners are to serve every size.
static const double reach_share = 0.05, by_gain_reach_share = 0.1, cover_share = 0.3;
// The time for one winner's reach is at most the first. Where the request has no limit, a
// template's winners get their share of the time that the searches took, and at least the second.
static const double most_reach_seconds = 6, least_reach_seconds = 0.5;
// No more is kept from the search for each winner, though its reach may use what that leaves over.
static const double kept_reach_seconds = 3;
// A search is resumed only if it can run for at least this many times as long as its finals take.
static const double least_search_over_finals = 1.5;
// The budget of SHARE_BY_GAIN if the request has no limit. A CPU needs longer, because it cannot
// compile and time variants at once.
static const double usual_cpu_seconds = 720, usual_gpu_seconds = 240;

typedef struct {
  const tune_request *request;
  tune_results *results;
  gain_estimate *gains;  // one for each result
  pool pool;
  double deadline;
  timestamp started_at;
} schedule;

static double now(const schedule *s) {
  return pool_now(&s->pool);
}

static bool is_stopped(const schedule *s) {
  return request_wants_stop(s->request) != STOP_NEVER;
}

static pipeline_input input_for(schedule *s, const tune_problem *problem, double deadline) {
  return (pipeline_input){s->request, &s->pool, problem, deadline, &s->results->memory};
}

// The result of a resumed search replaces the earlier one, and counts that one's effort too.
static void keep_result(schedule *s, size_t index, tune_result result, search_outlook outlook) {
  tune_results *results = s->results;
  const bool is_resumed = index < results->count;
  const bool is_stuck = is_resumed && result.trials.measured == 0;
  s->gains[index].limit_share = result.limit.share;
  s->gains[index].hope = is_stuck ? 0 : outlook.hope;
  s->gains[index].least_seconds = (1 + least_search_over_finals) * outlook.finals_seconds;
  result.trials.measured += results->all[index].trials.measured;
  result.seconds += results->all[index].seconds;
  if (is_resumed) result.had_winner = results->all[index].had_winner;
  results->all[index] = result;
  results->count += !is_resumed;
}

static kw_status search_problem(schedule *s, size_t index, double deadline) {
  const tune_request *request = s->request;
  const tune_problem *problem = &request->problems[index];
  const bool is_resumed = index < s->results->count;
  request_report(request, &(tune_event){is_resumed ? EVENT_SEARCH_RESUMES : EVENT_SEARCH_BEGINS,
                                        problem, .seconds_left = fmax(0, s->deadline - now(s))});
  // With `fresh`, a resumed search still reuses the trials that this request has made.
  const search_options options = {.trials_since = !request->fresh ? ""
                                                  : is_resumed    ? s->started_at.text
                                                                  : NULL,
                                  .remeasure_limits = request->fresh && s->results->count == 0};
  const pipeline_input in = input_for(s, problem, deadline);
  tune_result result;
  search_outlook outlook;
  TRY(pipeline_search(&in, options, &result, &outlook));
  // A resumed search that is stopped before its finals leaves the earlier winner standing.
  if (is_resumed && !result.winner.config && is_stopped(s)) return KW_OK;
  keep_result(s, index, result, outlook);
  request_report(request,
                 &(tune_event){EVENT_SEARCH_ENDS, problem, .result = &s->results->all[index]});
  return KW_OK;
}

// If the request has no time limit, every problem is begun, even after the default budget is spent.
static bool may_begin(const schedule *s) {
  const size_t begun = s->results->count;
  return begun < s->request->problem_count && !is_stopped(s) &&
         (begun == 0 || isinf(s->request->seconds) || now(s) < s->deadline);
}

// Each problem before `end` that has not been begun gets an equal share of the time that is left.
static kw_status search_equally(schedule *s, size_t end, double deadline) {
  for (size_t next; (next = s->results->count) < end && may_begin(s);)
    TRY(search_problem(s, next, now(s) + (deadline - now(s)) / (double)(end - next)));
  return KW_OK;
}

static tune_result *result_at(const tune_results *results, const db_problem *problem) {
  for (tune_result *r = results->all; r < results->all + results->count; r++) {
    if (db_problem_order(&r->winner.problem, problem) == 0) return r;
  }
  return NULL;
}

// A result of this request gets the new winner, and keeps the counts of its own search.
static void replace_winner(const tune_results *results, const tune_result *challenged) {
  tune_result *r = result_at(results, &challenged->winner.problem);
  if (!r) return;
  const db_problem own = r->winner.problem;
  r->winner = challenged->winner;
  r->winner.problem = own;
  r->limit = challenged->limit;
  r->explanation = challenged->explanation;
}

static kw_status run_challenge(schedule *s, const tune_problem *like, const challenge *c,
                               double deadline) {
  tune_problem problem = {.template = like->template, .data = like->data};
  TRY(gen_problem_create(problem.template, c->shape, &problem.at));
  request_report(s->request, &(tune_event){EVENT_NEIGHBOURS_BEGIN, &problem, .count = c->count});
  const pipeline_input in = input_for(s, &problem, deadline);
  tune_result result;
  bool is_replaced;
  const kw_status status = pipeline_challenge(&in, c->configs, c->count, &result, &is_replaced);
  if (!status && is_replaced) {
    replace_winner(s->results, &result);
    request_report(s->request, &(tune_event){EVENT_NEIGHBOUR_WINS, &problem, .result = &result});
  }
  gen_problem_free(&problem.at);
  return status;
}

// The challenges share the time until `deadline`, and none is begun after `latest`. One may be at a
// shape that the user did not ask for and that can no longer be tuned, which is no failure.
static kw_status try_neighbours(schedule *s, const tune_problem *problems, size_t count,
                                double deadline, double latest) {
  challenge *all;
  size_t total, done = 0;
  TRY(neighbours_find(s->request, problems, count, &s->results->memory, &all, &total));
  for (; done < total && !is_stopped(s) && now(s) < latest; done++) {
    const double share = fmax(0, deadline - now(s)) / (double)(total - done);
    const kw_status status = run_challenge(s, problems, &all[done], now(s) + share);
    if (status == KW_DATABASE) return status;
    if (!status) continue;
    error_set("passing over %s: %s", all[done].shape, error_text());
    request_warn(s->request);
  }
  if (done == total || is_stopped(s)) return KW_OK;
  error_set("the time ran out before neighbours' winners were tried at %zu of the shapes of %s",
            total - done, problems->template->name);
  request_warn(s->request);
  return KW_OK;
}

// The winners of one template that this request has stored and that have no reach, whether it
// searched at their shapes or a neighbour's winner took over there.
static kw_status list_unmeasured(schedule *s, const tune_problem *like, db_winner **list,
                                 size_t *count) {
  const device_info *device = s->request->settings.device;
  const db_filter filter = {like->template->name, device->id.hex, device->driver, .damaged = NULL};
  size_t stored;
  TRY(db_winners(s->request->database, &filter, &s->results->memory, list, &stored));
  *count = 0;
  for (const db_winner *w = *list; w < *list + stored; w++) {
    const tune_result *r = result_at(s->results, &w->problem);
    if (!*w->reach && !strcmp(w->edition, like->template->edition.hex) && !(r && r->blindness) &&
        strcmp(w->tuned_at, s->started_at.text) >= 0)
      (*list)[(*count)++] = *w;
  }
  return KW_OK;
}

static kw_status measure_reaches(schedule *s, const tune_problem *like, double deadline) {
  db_winner *winners;
  size_t count;
  TRY(list_unmeasured(s, like, &winners, &count));
  for (size_t i = 0; i < count && !is_stopped(s) && now(s) < deadline; i++) {
    const double seconds = fmin((deadline - now(s)) / (double)(count - i), most_reach_seconds);
    const pipeline_input in = input_for(s, like, now(s) + seconds);
    tune_result *r = result_at(s->results, &winners[i].problem);
    request_report(s->request, &(tune_event){EVENT_REACH_BEGINS, like,
                                             .result = &(tune_result){.winner = winners[i]}});
    TRY(measure_reach(&in, &winners[i]));
    if (r) r->winner.reach = winners[i].reach;
  }
  return KW_OK;
}

// The problems of one template or one range, and their share of the time that is left.
typedef struct {
  const tune_problem *problems;
  size_t first, count;
  double start, seconds;
  bool has_neighbours, has_reach;
} problem_group;

static kw_status find_group(const schedule *s, size_t first, problem_group *out) {
  const tune_problem *problems = &s->request->problems[first];
  const size_t left = s->request->problem_count - first;
  size_t count = 1;
  while (count < left && problems[count].template == problems->template &&
         problems[count].range == problems->range)
    count++;
  *out = (problem_group){problems, first, count, .start = now(s)};
  out->seconds = (s->deadline - out->start) * (double)count / (double)left;
  if (s->request->is_busy) return KW_OK;
  for (size_t i = 0; i < problems->template->key_count; i++)
    out->has_reach |= problems->template->keys[i].kind == GEN_KEY_SIZE;
  out->has_reach &= can_compare_elsewhere(s->request, problems->data);
  return neighbours_are_likely(s->request, problems, count, &out->has_neighbours);
}

// The share of a group's time that is kept for what follows the neighbours.
static double last_share(const problem_group *g) {
  if (!g->has_reach) return 0;
  if (g->problems->range) return cover_share;
  return fmin(reach_share, kept_reach_seconds * (double)g->count / g->seconds);
}

static kw_status cover(schedule *s, const problem_group *g, double deadline) {
  tune_result *results = &s->results->all[g->first];
  const size_t count = s->results->count - g->first;
  const pipeline_input in = input_for(s, g->problems, deadline);
  request_report(s->request, &(tune_event){EVENT_COVER_BEGINS, .problem = g->problems});
  TRY(cover_range(&in, results, count));
  request_report(s->request, &(tune_event){EVENT_COVER_ENDS, g->problems, results, .count = count});
  return KW_OK;
}

// What follows a group's searches. The neighbours' winners have until `middle`, and may overrun by
// `grace`. The rest has until `end`.
static kw_status finish_group(schedule *s, const problem_group *g, double middle, double grace,
                              double end) {
  if (g->has_neighbours) TRY(try_neighbours(s, g->problems, g->count, middle, middle + grace));
  if (!g->has_reach || is_stopped(s)) return KW_OK;
  if (g->problems->range) return cover(s, g, end);
  if (isinf(end)) end = now(s) + fmax(least_reach_seconds, reach_share * (now(s) - g->start));
  return measure_reaches(s, g->problems, end);
}

static bool was_finished(const schedule *s, const problem_group *g) {
  size_t at = g->first;
  while (at < s->results->count && s->results->all[at].was_finished) at++;
  return at == g->first + g->count;
}

// Trials of neighbours' winners may overrun by up to `neighbours_share` of a template's time.
static kw_status share_equally(schedule *s) {
  while (may_begin(s)) {
    problem_group g;
    TRY(find_group(s, s->results->count, &g));
    if (!g.problems->template->reference && !g.problems->data->has_answers &&
        !s->request->settings.unverified)
      request_report(s->request, &(tune_event){EVENT_NO_REFERENCE, .problem = g.problems});
    const double middle = 1 - last_share(&g);
    const double searches = middle - (g.has_neighbours ? neighbours_share : 0);
    TRY(search_equally(s, g.first + g.count, g.start + searches * g.seconds));
    if (was_finished(s, &g)) continue;
    TRY(finish_group(s, &g, g.start + middle * g.seconds, neighbours_share * g.seconds,
                     g.start + g.seconds));
  }
  return KW_OK;
}

static kw_status share_by_gain(schedule *s) {
  const double whole = s->deadline - now(s), kept = neighbours_share + by_gain_reach_share;
  const double searches_end = s->deadline - kept * whole;
  TRY(search_equally(s, s->request->problem_count, now(s) + first_searches_share * whole));
  size_t which;
  double seconds;
  while (!is_stopped(s) &&
         pick_by_likely_gain(s->gains, s->results->count, searches_end - now(s), &which, &seconds))
    TRY(search_problem(s, which, now(s) + seconds));
  problem_group g;
  for (size_t first = 0; first < s->results->count && !is_stopped(s); first += g.count) {
    TRY(find_group(s, first, &g));
    TRY(finish_group(s, &g, g.start + neighbours_share / kept * g.seconds, 0, g.start + g.seconds));
  }
  return KW_OK;
}

static void warn(const void *request, bool is_passing) {
  (void)is_passing;
  request_warn(request);
}

kw_status engine_tune(const tune_request *request, tune_results *results) {
  schedule *s = must_alloc(1, sizeof *s);
  const bool by_gain = request->sharing == SHARE_BY_GAIN;
  const double usual = request->settings.device->is_cpu ? usual_cpu_seconds : usual_gpu_seconds;
  results->all = must_alloc_in(&results->memory, request->problem_count, sizeof *results->all);
  s->request = request;
  s->results = results;
  s->gains = must_alloc_in(&results->memory, request->problem_count, sizeof *s->gains);
  pool_open(&s->pool, &request->settings);
  s->pool.warn = warn;
  s->pool.warn_context = request;
  s->deadline = now(s) + (by_gain && isinf(request->seconds) ? usual : request->seconds);
  s->started_at = os_timestamp(time(NULL));
  const kw_status status = by_gain ? share_by_gain(s) : share_equally(s);
  pool_close(&s->pool);
  free(s);
  return status;
}
