// The search's main loop. Points go out in jobs, and their times go back to the search strictly in
// the order in which they were chosen, so the workers' speeds never change what is chosen next.
//
// On a CPU the jobs go in rounds, and the tuner thinks only between them, when nothing is being
// timed. On a GPU a new job goes out whenever the oldest is back.
#include <math.h>
#include <stdlib.h>

#include "tuner/support/system.h"
#include "tuner/tune/blame.h"
#include "tuner/tune/interrupt.h"
#include "tuner/tune/progress.h"
#include "tuner/tune/tuning.h"

// On a GPU, this many jobs for each worker keep the others busy while one slow build is the oldest.
enum { WINDOW_PER_WORKER = 3 };
enum {
  MOST_JOBS = WINDOW_PER_WORKER * MOST_WORKERS,
  ENOUGH_DISAGREEMENTS = 8,
  REPEATS_TO_SEND = 100,
  MOST_REPEATS = 2000
};

typedef struct {
  point at;
  size_t entry;
} asked_point;

typedef struct {
  tuning *tuning;
  job *jobs;  // a ring
  size_t first_job, job_count;
  asked_point *asked;
  size_t asked_count, told_count;
  size_t repeats;  // points in a row that generated a variant already seen
  bool exhausted, has_retired;
  double round_started, seconds_per_item;
  size_t round_items;
} explorer;

static kw_status refuse_reference(const tuning *t, const job_item *last) {
  error_set(
      "is the likely culprit: the first %d variants all disagree with it. If it is right, the"
      " tolerance may be too tight. For example, %s: %s",
      ENOUGH_DISAGREEMENTS, last->config, last->detail);
  blame_reference(t->template, error_text());
  return KW_TEMPLATE;
}

static void set_pace(tuning *t) {
  const size_t best = ledger_best(&t->ledger);
  t->pool->best_ms = best == NO_ENTRY ? 0 : t->ledger.entries[best].time.ms;
  t->search_deadline = t->deadline - tuning_finals_seconds(t);
}

static kw_status take_trial(void *context, const job_item *item) {
  tuning *t = context;
  t->disagreements += item->disagrees;
  TRY(ledger_record(&t->ledger, item->tag, item));
  set_pace(t);
  return KW_OK;
}

// Asks for one point. A variant that is known, or is already out, takes no place in the job.
static kw_status ask(explorer *e, job *j) {
  tuning *t = e->tuning;
  asked_point asked;
  bool found = false, is_new;
  const bool allowed =
      (!t->options->trials || t->ledger.count < t->options->trials || t->guest_count) &&
      (e->repeats < MOST_REPEATS || t->options->strategy->runs_to_end);
  if (allowed) TRY(search_next(&t->search, t->options->may_settle, &asked.at, &found));
  e->exhausted = !found;
  if (!found) return KW_OK;
  text config = {0};
  space_config(&t->space, &asked.at, &config);
  const kw_status status =
      ledger_find(&t->ledger, text_string(&config), false, &asked.entry, &is_new);
  text_free(&config);
  if (status) return status;
  const ledger_entry *entry = &t->ledger.entries[asked.entry];
  e->repeats = is_new ? 0 : e->repeats + 1;
  if (is_new && !entry->known)
    j->items[j->count++] = (job_item){.config = entry->config, .tag = asked.entry};
  APPEND(e->asked, e->asked_count, asked);
  return KW_OK;
}

// Tells the search of the points chosen before those of the oldest job that is still out.
static void tell(explorer *e) {
  tuning *t = e->tuning;
  const size_t first_out = e->job_count ? e->jobs[e->first_job].items[0].tag : NO_ENTRY;
  for (; e->told_count < e->asked_count; e->told_count++) {
    const asked_point *asked = &e->asked[e->told_count];
    const ledger_entry *entry = &t->ledger.entries[asked->entry];
    if (asked->entry >= first_out || !entry->known) break;
    search_tell(&t->search, &asked->at, entry->time.ms);
  }
}

// The more points are out at once, the less each choice knows; so a small budget gets few.
static size_t most_out(const tuning *t) {
  const bool learns = t->options->strategy->learns;
  return learns && t->options->trials ? t->options->trials / 6 + 1 : SIZE_MAX;
}

// Sharing a program saves most of a build on PoCL. On a GPU, builds overlap with timing anyway.
static size_t job_size(const explorer *e) {
  const tuning *t = e->tuning;
  if (!t->pool->device->is_cpu) return 1;
  const double workers = (double)t->pool->workers;
  if (t->guest_count) return (size_t)ceil((double)t->guest_count / workers);
  double size = t->options->strategy->learns ? fmax(2, 10 / workers) : JOB_MOST_ITEMS;
  size = fmin(size, ceil((double)most_out(t) / workers));
  const double left = t->options->trials   ? (double)t->options->trials - (double)t->ledger.count
                      : t->search.size > 0 ? t->search.size - (double)t->search.count
                                           : INFINITY;
  size = fmin(size, ceil(left / workers));
  const double seconds = e->seconds_per_item > 0 ? e->seconds_per_item : t->build_seconds / workers;
  return (size_t)fmax(1, fmin(size, (t->search_deadline - now()) / seconds / workers));
}

static bool out_of_time(const explorer *e) {
  const tuning *t = e->tuning;
  const bool has_something =
      t->ledger.count > 0 &&
      (e->job_count || ledger_best(&t->ledger) != NO_ENTRY || now() > t->deadline);
  return interrupt_count() > 0 ||
         (has_something && !t->guest_count && now() + e->seconds_per_item > t->search_deadline);
}

static kw_status send_jobs(explorer *e) {
  tuning *t = e->tuning;
  const bool in_rounds = t->pool->device->is_cpu;
  if (in_rounds && e->job_count) return KW_OK;
  if (in_rounds && e->round_items)
    e->seconds_per_item = (now() - e->round_started) / (double)e->round_items;
  const size_t size = job_size(e);
  size_t window = in_rounds ? t->pool->workers : WINDOW_PER_WORKER * t->pool->workers;
  window = window < most_out(t) ? window : most_out(t);
  e->round_items = 0;
  e->exhausted = false;
  while (e->job_count < window && !e->exhausted && !out_of_time(e)) {
    job *j = &e->jobs[(e->first_job + e->job_count) % MOST_JOBS];
    *j = (job){.op = JOB_TRIAL, .shape = t->problem->shape};
    while (j->count < size && !e->exhausted && !out_of_time(e)) {
      TRY(ask(e, j));
      if (!j->count && !e->job_count) tell(e);
      if (j->count && e->repeats >= REPEATS_TO_SEND) break;
    }
    if (j->count == 0) break;
    pool_submit(t->pool, j);
    e->job_count++;
    e->round_items += j->count;
  }
  e->round_started = now();
  return KW_OK;
}

static kw_status retire_oldest(explorer *e) {
  job *j = &e->jobs[e->first_job];
  text_free(&j->summary.bytes);
  e->first_job = (e->first_job + 1) % MOST_JOBS;
  e->job_count--;
  e->has_retired = true;
  tell(e);
  const tuning *t = e->tuning;
  const bool doubtful = t->disagreements >= ENOUGH_DISAGREEMENTS && !tuning_confirms_reference(t);
  for (size_t i = 0; doubtful && i < j->count; i++) {
    if (j->items[i].disagrees) return refuse_reference(t, &j->items[i]);
  }
  return KW_OK;
}

// Killing a worker wastes its start, so the last jobs get a little longer, or all the time there is
// if nothing has passed yet. Then the first job, which has the default, is always waited for: a
// slow reference or another tuner may have used up the budget before it began.
static bool must_stop(const explorer *e) {
  const tuning *t = e->tuning;
  const bool has_passed = ledger_best(&t->ledger) != NO_ENTRY;
  if (interrupt_count() > 0) return true;
  if (!has_passed && !e->has_retired) return false;
  if (!has_passed || t->guest_count) return now() > t->deadline + 10 * t->build_seconds + 5;
  return isfinite(t->deadline) &&
         now() > t->search_deadline + (t->deadline - t->search_deadline) / 4;
}

static kw_status explore(explorer *e) {
  tuning *t = e->tuning;
  TRY(send_jobs(e));
  while (e->job_count && !must_stop(e)) {
    progress_show(t, NULL);
    TRY(pool_step(t->pool));
    while (e->job_count && e->jobs[e->first_job].done) {
      TRY(retire_oldest(e));
      TRY(send_jobs(e));
    }
  }
  return KW_OK;
}

kw_status tuning_explore(tuning *t) {
  explorer e = {.tuning = t, .jobs = must_alloc(MOST_JOBS, sizeof(job))};
  t->pool->on_trial = take_trial;
  t->pool->context = t;
  set_pace(t);
  const kw_status status = explore(&e);
  pool_abandon(t->pool);
  for (size_t i = 0; i < MOST_JOBS; i++) text_free(&e.jobs[i].summary.bytes);
  free(e.jobs);
  free(e.asked);
  return status;
}
