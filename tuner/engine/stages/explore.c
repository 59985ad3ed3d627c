// Points go out in jobs, and their times go back to the search strictly in the order in which they
// were chosen, so the workers' speeds never change what is chosen next.
//
// On a CPU the jobs go in rounds, and the search chooses only between rounds, when nothing is being
// timed. On a GPU a new job goes out whenever the oldest is back.
#include "tuner/engine/stages/explore.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "tuner/engine/stages/prepare.h"

enum {
  // On a GPU, this many jobs per worker keep the others busy while the oldest job builds slowly.
  JOBS_PER_WORKER = 3,
  MOST_JOBS = JOBS_PER_WORKER * MOST_WORKERS,
  // A strategy that learns gets no feedback from points still being measured. So a round on a CPU
  // has about this many points, and a limited number of trials is split into at least LEAST_ROUNDS.
  LEARNING_ROUND = 10,
  LEAST_ROUNDS = 6,
  // Many points can generate the same variant. After this many repeats in a row a job is sent
  // partly filled, and after MOST_REPEATS the space is taken to hold nothing new.
  REPEATS_TO_SEND = 100,
  MOST_REPEATS = 2000
};

// The last jobs may overrun into this share of the finals' time, since killing a worker means
// starting another.
static const double overrun_share = 0.25;
// A job that the deadline cuts off loses all its variants, and one variant may take fifty times as
// long to build as another. So before a deadline a CPU's rounds start with one variant a worker,
// grow by at most this factor, and are planned to take this share of the time that is left.
static const double round_growth = 3, round_share = 0.5;

typedef struct {
  stage_context *context;
  search *search;
  job *jobs;  // a ring
  size_t first_job, job_count;
  logged_point *asked;
  size_t asked_count, told_count;
  size_t repeats;  // points in a row that generated a variant already seen
  bool exhausted, has_retired;
  double round_started, seconds_per_item;
  size_t round_items;
} explorer;

static double search_deadline(const stage_context *c) {
  return c->budget.deadline - stage_finals_seconds(c);
}

static bool has_passed(const stage_context *c) {
  return c->pool->best_ms > 0;
}

// A variant that has a result, or is already being measured, is not added to the job.
static kw_status add_trial(stage_context *c, job *j, const char *config, size_t *entry,
                           bool *is_new) {
  TRY(trial_log_find(&c->log, config, entry, is_new));
  const log_entry *e = &c->log.entries[*entry];
  if (*is_new && !e->known) j->items[j->count++] = (job_item){.config = e->config, .tag = *entry};
  if (*is_new && e->known) c->pool->best_ms = trial_log_best_ms(&c->log);
  return KW_OK;
}

// Asks the search for one point.
static kw_status ask(explorer *e, job *j) {
  stage_context *c = e->context;
  const tune_request *request = c->request;
  logged_point asked;
  bool found = false, is_new;
  const bool allowed = (!request->trials || c->log.count < request->trials) &&
                       (e->repeats < MOST_REPEATS || request->strategy->runs_to_end);
  if (allowed) TRY(search_next(e->search, request_may_settle(request), &asked.at, &found));
  e->exhausted = !found;
  if (!found) return KW_OK;
  text config = {0};
  space_config(e->search->space, &asked.at, &config);
  const kw_status status = add_trial(c, j, text_string(&config), &asked.entry, &is_new);
  text_free(&config);
  if (status) return status;
  e->repeats = is_new ? 0 : e->repeats + 1;
  APPEND(e->asked, e->asked_count, asked);
  return KW_OK;
}

// Tells the search of the points chosen before those of the oldest job that is still out.
static void tell(explorer *e) {
  const size_t first_out = e->job_count ? e->jobs[e->first_job].items[0].tag : NO_ENTRY;
  for (; e->told_count < e->asked_count; e->told_count++) {
    const logged_point *asked = &e->asked[e->told_count];
    const log_entry *entry = &e->context->log.entries[asked->entry];
    if (asked->entry >= first_out || !entry->known) break;
    search_tell(e->search, &asked->at, entry->time.ms);
  }
}

static size_t most_points_out(const tune_request *request) {
  return request->strategy->learns && request->trials ? request->trials / LEAST_ROUNDS + 1
                                                      : SIZE_MAX;
}

// Sharing a program saves most of a build on PoCL. On a GPU, builds overlap with timing anyway.
static size_t job_size(const explorer *e) {
  const stage_context *c = e->context;
  const tune_request *request = c->request;
  if (!c->budget.on_cpu) return 1;
  const double workers = (double)c->pool->size;
  double size = request->strategy->learns ? fmax(2, LEARNING_ROUND / workers) : JOB_MOST_ITEMS;
  size = fmin(size, ceil((double)most_points_out(request) / workers));
  const double left = request->trials       ? (double)request->trials - (double)c->log.count
                      : e->search->size > 0 ? e->search->size - (double)e->search->count
                                            : INFINITY;
  size = fmin(size, ceil(left / workers));
  if (!isfinite(c->budget.deadline)) return (size_t)fmax(1, size);
  if (!e->round_items) return 1;
  const double affordable = round_share * (search_deadline(c) - stage_now(c)) / e->seconds_per_item;
  const double items = fmin(affordable, round_growth * (double)e->round_items);
  return (size_t)fmax(1, fmin(size, items / workers));
}

// While nothing has passed and no job is running, the search may use the finals' time too.
static bool may_ask(const explorer *e) {
  const stage_context *c = e->context;
  const double now = stage_now(c);
  if (e->exhausted || request_wants_stop(c->request)) return false;
  const bool is_empty_handed = !e->job_count && !has_passed(c) && now <= c->budget.deadline;
  return c->log.count == 0 || is_empty_handed || now + e->seconds_per_item <= search_deadline(c);
}

static kw_status send_jobs(explorer *e) {
  stage_context *c = e->context;
  const bool in_rounds = c->budget.on_cpu;
  if (in_rounds && e->job_count) return KW_OK;
  if (in_rounds && e->round_items)
    e->seconds_per_item = (stage_now(c) - e->round_started) / (double)e->round_items;
  const size_t size = job_size(e), most_out = most_points_out(c->request);
  const size_t most_jobs = c->pool->size * (in_rounds ? 1 : JOBS_PER_WORKER);
  e->round_items = 0;
  e->exhausted = false;
  while (e->job_count < most_jobs && e->job_count < most_out && may_ask(e)) {
    job *j = &e->jobs[(e->first_job + e->job_count) % MOST_JOBS];
    stage_init_trials(c, j);
    while (j->count < size && may_ask(e)) {
      TRY(ask(e, j));
      if (!j->count && !e->job_count) tell(e);
      if (j->count && e->repeats >= REPEATS_TO_SEND) break;
    }
    if (j->count == 0) break;
    pool_submit(c->pool, j);
    e->job_count++;
    e->round_items += j->count;
  }
  e->round_started = stage_now(c);
  return KW_OK;
}

static kw_status retire_oldest(explorer *e) {
  const job *j = &e->jobs[e->first_job];
  e->first_job = (e->first_job + 1) % MOST_JOBS;
  e->job_count--;
  e->has_retired = true;
  tell(e);
  return stage_check_reference(e->context, j);
}

// The first job has the default, and until something has passed it is always waited for: a slow
// reference or another tuner may have used up the budget before it began.
static bool must_stop(const explorer *e) {
  const stage_context *c = e->context;
  if (request_wants_stop(c->request)) return true;
  if (!has_passed(c)) return e->has_retired && stage_now(c) > budget_last_chance(&c->budget);
  return stage_now(c) > search_deadline(c) + overrun_share * stage_finals_seconds(c);
}

static kw_status run_search(explorer *e) {
  TRY(send_jobs(e));
  while (e->job_count && !must_stop(e)) {
    TRY(stage_step(e->context, DOING_TRIALS));
    while (e->job_count && e->jobs[e->first_job].done) {
      TRY(retire_oldest(e));
      TRY(send_jobs(e));
    }
  }
  return KW_OK;
}

kw_status explore_space(stage_context *c, search *s) {
  explorer e = {.context = c, .search = s, .jobs = must_alloc(MOST_JOBS, sizeof(job))};
  c->pool->best_ms = trial_log_best_ms(&c->log);
  const kw_status status = run_search(&e);
  c->is_exhausted = e.exhausted && !e.job_count;
  pool_abandon(c->pool);
  free(e.jobs);
  free(e.asked);
  return status;
}

static kw_status run_list(stage_context *c, const char *const *configs, size_t count, job *jobs) {
  size_t job_count = 0, new_count = 0, entry;
  job_item *items = must_alloc_in(&c->log.memory, count, sizeof *items);
  for (size_t i = 0; i < count; i++) {
    bool is_new;
    stage_init_trials(c, jobs);
    TRY(add_trial(c, jobs, configs[i], &entry, &is_new));
    if (jobs->count) items[new_count++] = jobs->items[0];
  }
  const double share = ceil((double)new_count / (double)c->pool->size);
  const size_t size = c->budget.on_cpu ? (size_t)fmin(share, JOB_MOST_ITEMS) : 1;
  for (size_t i = 0; i < new_count; job_count++) {
    job *j = &jobs[job_count];
    stage_init_trials(c, j);
    while (i < new_count && j->count < size) j->items[j->count++] = items[i++];
    pool_submit(c->pool, j);
  }
  for (const job *j = jobs; j < jobs + job_count && !request_wants_stop(c->request);) {
    // As in a search, the first job is always waited for while nothing has passed.
    if ((j > jobs || has_passed(c)) && stage_now(c) > budget_last_chance(&c->budget)) break;
    TRY(stage_step(c, DOING_TRIALS));
    while (j < jobs + job_count && j->done) TRY(stage_check_reference(c, j++));
  }
  return KW_OK;
}

kw_status explore_list(stage_context *c, const char *const *configs, size_t count) {
  job *jobs = must_alloc(count, sizeof *jobs);
  c->pool->best_ms = trial_log_best_ms(&c->log);
  const kw_status status = run_list(c, configs, count, jobs);
  pool_abandon(c->pool);
  free(jobs);
  return status;
}
