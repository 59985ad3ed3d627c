#include "tuner/engine/stages/finals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "generator/shapes.h"
#include "generator/variant.h"
#include "tuner/engine/stages/choose_winner.h"

enum {
  MOST_CHECKS = GEN_RELATIVES + 1 + MOST_GIVEN_CALLS + 2 * GEN_GAP_KINDS,
  // When one fastest variant after another fails its checks, the rest probably share the fault. So
  // the last attempt has only the baselines. It comes sooner once the deadline has passed.
  MOST_ATTEMPTS = 12,
  MOST_LATE_ATTEMPTS = 4,
  SHORT_REFERENCE_MS = 5,
};

typedef struct {
  stage_context *context;
  size_t standard, previous;  // the baselines' entries
  job timing, builds[JOB_MOST_ITEMS], checks[MOST_CHECKS];
  size_t check_count;
  arena memory;
} finals;

// One worker times all finalists, so they are first built in parallel to fill the driver's cache.
// Failures are ignored here, since the timing job will find them again. Each is run once too, which
// for a long call costs more than it saves.
static kw_status prebuild(finals *f, bool *finished) {
  stage_context *c = f->context;
  size_t count = 0;
  for (size_t i = 0; i < f->timing.count && c->pool->size > 1 && f->timing.count > 1; i++) {
    const job_item *item = &f->timing.items[i];
    if (c->log.entries[item->tag].time.ms > LONG_CALL_MS) continue;
    job_init(&f->builds[count], JOB_PREBUILD, f->timing.shape, item->config);
    pool_submit(c->pool, &f->builds[count++]);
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
  if (!only_baselines) {
    enter_fastest(j, &c->log, budget_finalists(&c->budget, best_ms, now, must_hurry));
    enter_reference(j, &c->log);
  }
  enter_finalist(j, &c->log, f->standard);
  enter_finalist(j, &c->log, f->previous);
  j->batch_ms = FINALS_BATCH_MS;
  j->budget_ms = budget_timing_ms(&c->budget, best_ms, now, must_hurry, j->count);
  TRY(prebuild(f, finished));
  if (!*finished) return KW_OK;
  pool_submit(c->pool, j);
  TRY(stage_wait(c, j, 1, DOING_FINALS, STOP_NOW, finished));
  for (const job_item *item = j->items; *finished && item < j->items + j->count; item++) {
    const log_entry *e = &c->log.entries[item->tag];
    const bool is_news =
        !e->known || (item->result.status != e->status && !item->result.is_transient);
    if (is_news) TRY(trial_log_record(&c->log, item));
  }
  return KW_OK;
}

// Whether `config` can be checked at another shape. Never if it needs the user's data to verify.
static bool applies_at(const stage_context *c, const char *shape, const char *config) {
  gen_template *t = c->problem->template;
  gen_problem there;
  gen_variant variant = {0};
  if (c->problem->data->verifying || gen_problem_create(t, shape, &there)) return false;
  const bool applies = tune_has_room(&there, c->request->settings.device, false) &&
                       !gen_variant_create(t, shape, config, &variant);
  gen_variant_free(&variant);
  gen_problem_free(&there);
  return applies;
}

static void add_check(finals *f, job_kind kind, const char *shape, const char *config) {
  job_init(&f->checks[f->check_count++], kind, shape, config);
}

// The check at the first of these shapes that has one, and has room for blocks too; or NULL.
static job *check_for_blocks(finals *f, const char *const *shapes, size_t count) {
  const stage_context *c = f->context;
  for (size_t i = 0; i < count; i++) {
    job *j = f->checks;
    while (j < f->checks + f->check_count && strcmp(j->shape, shapes[i]) != 0) j++;
    gen_problem there;
    if (j == f->checks + f->check_count ||
        gen_problem_create(c->problem->template, j->shape, &there))
      continue;
    const bool has_room = tune_has_room(&there, c->request->settings.device, true);
    gen_problem_free(&there);
    if (has_room) return j;
  }
  return NULL;
}

// Blocks are tried at shapes that are checked anyway, which saves running the reference. The tuned
// shape gets what a plan there holds, and a ragged one gaps in all its arrays.
static void add_blocks(finals *f, const char *const *relatives) {
  const tune_problem *problem = f->context->problem;
  const char *own = problem->at.shape, *ragged = relatives[GEN_RAGGED];
  const char *reduced = relatives[GEN_REDUCED], *small = relatives[GEN_SMALL];
  const char *const for_own[] = {own, ragged, reduced, small, relatives[GEN_PRIMES]};
  const char *const for_odd[] = {ragged, reduced, own, small, relatives[GEN_PRIMES]};
  if (!gen_template_takes_blocks(problem->template, &problem->at)) return;
  job *j = check_for_blocks(f, for_own, COUNT_OF(for_own));
  if (j) j->gaps |= ~(1U << GEN_ODD_GAPS);
  j = check_for_blocks(f, for_odd, COUNT_OF(for_odd));
  if (j) j->gaps |= 1U << GEN_ALIGNED_GAPS | 1U << GEN_ODD_GAPS;
}

// Each kind of gaps needs a build, so workers that would be idle take one each. They also repeat
// the check's runs of the reference, which must be short for that to pay.
static void share_blocks(finals *f) {
  const stage_context *c = f->context;
  const size_t count = c->budget.reference.ms < SHORT_REFERENCE_MS ? f->check_count : 0;
  for (job *j = f->checks; j < f->checks + count; j++) {
    for (gen_gaps gaps = 0; gaps < GEN_GAP_KINDS && f->check_count < c->pool->size; gaps++) {
      const unsigned bit = 1U << gaps;
      if (!(j->gaps & bit)) continue;
      j->gaps &= ~bit;
      add_check(f, JOB_CHECK, j->shape, j->items[0].config);
      f->checks[f->check_count - 1].gaps = bit;
    }
  }
}

// The tiny shapes go first, since they need the most builds. GEN_SMALL and GEN_DOUBLED replace
// GEN_ONE_HIGHER where a constraint rules that out. If calls are too slow, GEN_REDUCED replaces all
// the large shapes, the tuned one included.
static kw_status submit_checks(finals *f, const job_item *finalist, bool *only_here) {
  static const gen_relative order[] = {GEN_ONES,       GEN_PRIMES, GEN_REDUCED, GEN_RAGGED,
                                       GEN_ONE_HIGHER, GEN_SMALL,  GEN_DOUBLED};
  const stage_context *c = f->context;
  const char *relatives[GEN_RELATIVES], *own = c->problem->at.shape, *config = finalist->config;
  TRY(gen_shape_relatives(c->problem->template, own, &f->memory, relatives));
  const bool has_time = budget_affords(
      &c->budget, fmax(finalist->result.time.ms, c->budget.reference.ms), stage_now(c));
  const bool needs_even =
      !applies_at(c, relatives[has_time ? GEN_ONE_HIGHER : GEN_REDUCED], config);
  const bool is_wanted[GEN_RELATIVES] = {[GEN_ONES] = true,
                                         [GEN_PRIMES] = true,
                                         [GEN_REDUCED] = !has_time,
                                         [GEN_RAGGED] = has_time,
                                         [GEN_ONE_HIGHER] = has_time,
                                         [GEN_SMALL] = needs_even,
                                         [GEN_DOUBLED] = needs_even && has_time};
  bool has_other_sizes = false;
  for (size_t i = 0; i < COUNT_OF(order); i++) {
    const char *shape = relatives[order[i]];
    if (!is_wanted[order[i]] || !strcmp(shape, own)) continue;
    has_other_sizes = true;
    if (applies_at(c, shape, config)) add_check(f, JOB_CHECK, shape, config);
  }
  *only_here = has_other_sizes && f->check_count == 0;
  // A trial may have shared its program, so it does not vouch for the variant as it is served.
  const bool is_unproven = finalist->keeps_trial || f->check_count == 0;
  if (has_time || (is_unproven && !trial_log_is_reference(&c->log, finalist->tag)))
    add_check(f, JOB_CHECK, own, config);
  add_blocks(f, relatives);
  for (size_t call = 0; c->problem->data->timed && call <= c->problem->data->last_call; call++) {
    add_check(f, JOB_GIVEN, own, config);
    f->checks[f->check_count - 1].call = call;
  }
  share_blocks(f);
  for (size_t i = 0; i < f->check_count; i++) pool_submit(c->pool, &f->checks[i]);
  return KW_OK;
}

// If the finalist passes, it becomes the outcome's winner.
static kw_status check_finalist(finals *f, const job_item *finalist, finals_outcome *out,
                                bool *finished) {
  stage_context *c = f->context;
  f->check_count = 0;
  if (!c->request->settings.unverified) TRY(submit_checks(f, finalist, &out->checked_only_here));
  TRY(stage_wait(c, f->checks, f->check_count, DOING_WINNER_CHECKS, STOP_NOW, finished));
  if (!*finished) return KW_OK;
  for (size_t i = 0; i < f->check_count; i++) {
    job_item *item = &f->checks[i].items[0];
    if (item->result.status == TRIAL_OK) continue;
    error_set("at %s: %s", f->checks[i].shape, item->result.detail);
    if (f->checks[i].kind == JOB_CHECK) job_item_finish(item, item->result.status, error_text());
    item->result.elsewhere = item->build_limit == 0;
    item->tag = finalist->tag;
    return trial_log_record(&c->log, item);
  }
  const job_item *standard = job_find(&f->timing, f->standard);
  out->winner = finalist->tag;
  out->time = finalist->result.time;
  out->default_ms =
      standard && log_entry_passed(&c->log.entries[f->standard]) ? standard->result.time.ms : 0;
  out->reference_ms = f->timing.output.reference.ms;
  return KW_OK;
}

// The stored winner has not failed if it only timed out, which this run's limits may cause, or if
// an edit has changed its variant.
static void judge_previous(const finals *f, const db_winner *stored, finals_outcome *out) {
  const log_entry *e = &f->context->log.entries[f->previous];
  const job_item *timed = job_find(&f->timing, f->previous);
  if (strcmp(e->variant.hex, stored->variant) != 0) return;
  out->previous_missed = e->is_transient || (timed && timed->result.is_transient);
  out->previous_failed =
      e->known && trial_failed(e->status) && e->status != TRIAL_TIMEOUT && !e->is_transient;
}

// If this data cannot tell right from wrong, the stored winner competes only if it was verified on
// the same basis with other data.
static kw_status find_previous(finals *f, const baselines *against) {
  stage_context *c = f->context;
  bool is_new;
  if (!against->previous_config || (c->blindness && !against->previous)) return KW_OK;
  if (c->blindness && (strcmp(c->log.winner_basis.hex, against->previous->basis) != 0 ||
                       db_is_unverified(against->previous->conditions)))
    return KW_OK;
  TRY(trial_log_find(&c->log, against->previous_config, &f->previous, &is_new));
  if (c->blindness &&
      strcmp(c->log.entries[f->previous].variant.hex, against->previous->variant) != 0)
    f->previous = NO_ENTRY;
  return KW_OK;
}

static const char *reason_to_keep(const stage_context *c, const db_winner *previous,
                                  const finals_outcome *out) {
  if (!previous || out->winner == NO_ENTRY || out->previous_failed ||
      db_is_unverified(previous->conditions))
    return NULL;
  if (c->request->settings.unverified) return "it was verified";
  return out->previous_missed && previous->ms < out->time.ms
             ? "it was faster, and trouble kept it from being timed again"
             : NULL;
}

static kw_status hold_finals(finals *f, const baselines *against, finals_outcome *out) {
  stage_context *c = f->context;
  bool is_new, finished = true, is_last = false;
  TRY(trial_log_find(&c->log, against->default_config, &f->standard, &is_new));
  TRY(find_previous(f, against));
  for (int attempt = 1;
       finished && !is_last && out->winner == NO_ENTRY && trial_log_best_ms(&c->log) > 0;
       attempt++) {
    is_last = c->blindness ||
              attempt >= (stage_now(c) > c->budget.deadline ? MOST_LATE_ATTEMPTS : MOST_ATTEMPTS);
    TRY(time_finalists(f, is_last, &finished));
    const job_item *fastest =
        finished ? choose_winner(&f->timing, f->standard, f->previous, &out->kept_previous) : NULL;
    if (fastest) TRY(check_finalist(f, fastest, out, &finished));
  }
  if (f->previous != NO_ENTRY && against->previous) judge_previous(f, against->previous, out);
  out->unstored = reason_to_keep(c, against->previous, out);
  return KW_OK;
}

kw_status run_finals(stage_context *c, const baselines *against, finals_outcome *out) {
  finals *f = must_alloc(1, sizeof *f);
  f->context = c;
  f->previous = NO_ENTRY;
  *out = (finals_outcome){.winner = NO_ENTRY, .previous = against->previous};
  const kw_status status = hold_finals(f, against, out);
  pool_abandon(c->pool);
  arena_free(&f->memory);
  free(f);
  return status;
}
