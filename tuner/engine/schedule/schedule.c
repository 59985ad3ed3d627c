// Working through a request: sharing out the time, searching each problem, and then trying each
// template's winners at the shapes around their own.
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/os/clock.h"
#include "tuner/engine/engine.h"
#include "tuner/engine/schedule/likely_gain.h"
#include "tuner/engine/schedule/neighbours.h"
#include "tuner/engine/stages/pipeline.h"
#include "tuner/engine/stages/stage.h"

// Shares of the time: for neighbours' winners, and with SHARE_BY_GAIN for the first searches.
static const double neighbours_share = 0.1, first_searches_share = 0.5;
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

// A result of this request gets the new winner, and keeps the counts of its own search.
static void replace_winner(tune_results *results, const tune_result *challenged) {
  for (tune_result *r = results->all; r < results->all + results->count; r++) {
    const db_problem own = r->winner.problem;
    if (db_problem_order(&own, &challenged->winner.problem) != 0) continue;
    r->winner = challenged->winner;
    r->winner.problem = own;
    r->limit = challenged->limit;
  }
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

// The problems of one template, and their share of the time that is left.
typedef struct {
  const tune_problem *problems;
  size_t count;
  bool has_neighbours;
  double start, seconds;
} template_share;

static kw_status share_for_template(const schedule *s, size_t first, template_share *out) {
  const tune_problem *problems = &s->request->problems[first];
  const size_t left = s->request->problem_count - first;
  size_t count = 1;
  while (count < left && problems[count].template == problems->template) count++;
  *out = (template_share){problems, count, .start = now(s)};
  out->seconds = (s->deadline - out->start) * (double)count / (double)left;
  return neighbours_are_likely(s->request, problems, count, &out->has_neighbours);
}

// Trials of neighbours' winners may overrun a template's time by up to `neighbours_share` of it.
static kw_status share_equally(schedule *s) {
  while (may_begin(s)) {
    template_share t;
    const size_t first = s->results->count;
    TRY(share_for_template(s, first, &t));
    if (!t.problems->template->reference && !t.problems->data->has_answers &&
        !s->request->settings.unverified)
      request_report(s->request, &(tune_event){EVENT_NO_REFERENCE, .problem = t.problems});
    TRY(search_equally(s, first + t.count,
                       t.start + (t.has_neighbours ? 1 - neighbours_share : 1) * t.seconds));
    if (t.has_neighbours)
      TRY(try_neighbours(s, t.problems, t.count, t.start + t.seconds,
                         t.start + (1 + neighbours_share) * t.seconds));
  }
  return KW_OK;
}

static kw_status share_by_gain(schedule *s) {
  const double whole = s->deadline - now(s), searches_end = s->deadline - neighbours_share * whole;
  TRY(search_equally(s, s->request->problem_count, now(s) + first_searches_share * whole));
  size_t which;
  double seconds;
  while (!is_stopped(s) &&
         pick_by_likely_gain(s->gains, s->results->count, searches_end - now(s), &which, &seconds))
    TRY(search_problem(s, which, now(s) + seconds));
  template_share t;
  for (size_t first = 0; first < s->results->count && !is_stopped(s); first += t.count) {
    TRY(share_for_template(s, first, &t));
    if (t.has_neighbours)
      TRY(try_neighbours(s, t.problems, t.count, t.start + t.seconds, s->deadline));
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
