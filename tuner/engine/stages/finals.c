#include "tuner/engine/stages/finals.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "generator/variant.h"
#include "tuner/engine/stages/choose_winner.h"

enum {
  MOST_CHECKS = GEN_RELATIVES + 1,
  // When one fastest variant after another fails its checks, the rest probably share the fault. So
  // the last attempt has only the baselines. It comes sooner once the deadline has passed.
  MOST_ATTEMPTS = 12,
  MOST_LATE_ATTEMPTS = 4,
};

typedef struct {
  stage_context *context;
  size_t standard, previous;  // the baselines' entries
  job timing, builds[JOB_MOST_ITEMS], checks[MOST_CHECKS];
  arena memory;
} finals;

// One worker times all finalists, so they are first built in parallel to fill the driver's cache.
// Failures are ignored here, since the timing job will find them again.
static kw_status prebuild(finals *f, bool *finished) {
  stage_context *c = f->context;
  const size_t count = c->pool->size > 1 && f->timing.count > 1 ? f->timing.count : 0;
  for (size_t i = 0; i < count; i++) {
    job_init(&f->builds[i], JOB_PREBUILD, f->timing.shape, f->timing.items[i].config);
    pool_submit(c->pool, &f->builds[i]);
  }
  return stage_wait(c, f->builds, count, DOING_FINALIST_BUILDS, STOP_NOW, finished);
}

// The baselines are entered even if a budget kept them from being tried.
static kw_status time_finalists(finals *f, bool only_baselines, bool *finished) {
  stage_context *c = f->context;
  job *j = &f->timing;
  const double best_ms = c->pool->best_ms, now = stage_now(c);
  const bool must_hurry = request_wants_stop(c->request) != STOP_NEVER;
  job_init(j, JOB_FINALS, c->problem->at.shape, NULL);
  if (!only_baselines)
    enter_fastest(j, &c->log, budget_finalists(&c->budget, best_ms, now, must_hurry));
  enter_finalist(j, &c->log, f->standard);
  enter_finalist(j, &c->log, f->previous);
  j->budget_ms = budget_timing_ms(&c->budget, best_ms, now, must_hurry, j->count);
  TRY(prebuild(f, finished));
  if (!*finished) return KW_OK;
  pool_submit(c->pool, j);
  TRY(stage_wait(c, j, 1, DOING_FINALS, STOP_NOW, finished));
  for (const job_item *item = j->items; *finished && item < j->items + j->count; item++) {
    const log_entry *e = &c->log.entries[item->tag];
    if (!e->known || item->result.status != e->status) TRY(trial_log_record(&c->log, item));
  }
  return KW_OK;
}

// Whether `config` can be checked at another shape. Never if it needs the user's data to verify.
static bool applies_at(const tune_problem *problem, const char *shape, const char *config) {
  if (problem->data->verifying) return false;
  gen_variant variant;
  const bool applies = gen_variant_create(problem->template, shape, config, &variant) == KW_OK;
  gen_variant_free(&variant);
  return applies;
}

// The tiny shapes go first, since they need the most builds. GEN_SMALL and GEN_DOUBLED replace
// GEN_ONE_HIGHER where a constraint rules that out. The tuned shape comes last.
static kw_status list_check_shapes(finals *f, const char *config, const char *shapes[MOST_CHECKS],
                                   size_t *count, bool *has_other_sizes) {
  static const gen_relative order[] = {GEN_ONES,       GEN_PRIMES, GEN_RAGGED,
                                       GEN_ONE_HIGHER, GEN_SMALL,  GEN_DOUBLED};
  const tune_problem *problem = f->context->problem;
  const char *relatives[GEN_RELATIVES];
  TRY(gen_shape_relatives(problem->template, problem->at.shape, &f->memory, relatives));
  const bool needs_even = !applies_at(problem, relatives[GEN_ONE_HIGHER], config);
  for (size_t i = 0; i < COUNT_OF(order) && (order[i] < GEN_SMALL || needs_even); i++) {
    const char *shape = relatives[order[i]];
    const bool differs = strcmp(shape, problem->at.shape) != 0;
    *has_other_sizes |= differs;
    if (differs && applies_at(problem, shape, config)) shapes[(*count)++] = shape;
  }
  shapes[(*count)++] = problem->at.shape;
  return KW_OK;
}

// If the finalist passes, it becomes the outcome's winner.
static kw_status check_finalist(finals *f, const job_item *finalist, finals_outcome *out,
                                bool *finished) {
  stage_context *c = f->context;
  const char *shapes[MOST_CHECKS];
  size_t count = 0;
  bool has_other_sizes = false;
  TRY(list_check_shapes(f, finalist->config, shapes, &count, &has_other_sizes));
  for (size_t i = 0; i < count; i++) {
    job_init(&f->checks[i], JOB_CHECK, shapes[i], finalist->config);
    pool_submit(c->pool, &f->checks[i]);
  }
  TRY(stage_wait(c, f->checks, count, DOING_WINNER_CHECKS, STOP_NOW, finished));
  if (!*finished) return KW_OK;
  for (size_t i = 0; i < count; i++) {
    job_item *item = &f->checks[i].items[0];
    if (item->result.status == TRIAL_OK) continue;
    error_set("at %s: %s", shapes[i], item->result.detail);
    job_item_finish(item, item->result.status, error_text());
    item->result.elsewhere = item->build_limit == 0;
    item->tag = finalist->tag;
    return trial_log_record(&c->log, item);
  }
  const job_item *standard = job_find(&f->timing, f->standard);
  out->winner = finalist->tag;
  out->time = finalist->result.time;
  out->default_ms =
      standard && log_entry_passed(&c->log.entries[f->standard]) ? standard->result.time.ms : 0;
  out->checked_only_here = has_other_sizes && count == 1;
  return KW_OK;
}

// Whether the stored winner failed. A timeout does not count, since it may come from this run's
// limits, and nor does a variant that an edit has changed.
static bool has_failed(const log_entry *e, const db_winner *stored) {
  return e->known && trial_failed(e->status) && e->status != TRIAL_TIMEOUT &&
         !strcmp(e->variant.hex, stored->variant);
}

static kw_status hold_finals(finals *f, const baselines *against, finals_outcome *out) {
  stage_context *c = f->context;
  bool is_new, finished = true, is_last = false;
  TRY(trial_log_find(&c->log, against->default_config, &f->standard, &is_new));
  if (against->previous_config)
    TRY(trial_log_find(&c->log, against->previous_config, &f->previous, &is_new));
  for (int attempt = 1;
       finished && !is_last && out->winner == NO_ENTRY && trial_log_best_ms(&c->log) > 0;
       attempt++) {
    is_last = attempt >= (stage_now(c) > c->budget.deadline ? MOST_LATE_ATTEMPTS : MOST_ATTEMPTS);
    TRY(time_finalists(f, is_last, &finished));
    const job_item *fastest =
        finished ? choose_winner(&f->timing, f->previous, &out->kept_previous) : NULL;
    if (fastest) TRY(check_finalist(f, fastest, out, &finished));
  }
  out->previous_failed =
      f->previous != NO_ENTRY && has_failed(&c->log.entries[f->previous], against->previous);
  return KW_OK;
}

kw_status run_finals(stage_context *c, const baselines *against, finals_outcome *out) {
  finals *f = must_alloc(1, sizeof *f);
  f->context = c;
  f->previous = NO_ENTRY;
  *out = (finals_outcome){.winner = NO_ENTRY};
  const kw_status status = hold_finals(f, against, out);
  pool_abandon(c->pool);
  arena_free(&f->memory);
  free(f);
  return status;
}
