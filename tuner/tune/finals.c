// From the search's times to a winner. The fastest few meet the default and the previous winner in
// a match, where they are built as an application builds them and timed in turn. The victor must
// then pass on hard data at its own shape and at ragged and tiny ones; if not, all this is repeated
// without it.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "generator/variant.h"
#include "tuner/support/system.h"
#include "tuner/tune/interrupt.h"
#include "tuner/tune/tuning.h"

enum { CPU_FINALISTS = 6, GPU_FINALISTS = 10, CHECKS = GEN_RELATIVES + 1, MOST_MATCHES = 12 };

// A variant this much slower than the best did not lose by noise.
static const double within_reach = 1.3;

typedef struct {
  tuning *tuning;
  size_t standard, previous;  // entries
  job match, rehearsals[JOB_MOST_ITEMS], checks[CHECKS];
} finals;

// The finals are kept in proportion to this: the budget, or else the time spent so far.
static double whole_seconds(const tuning *t) {
  return (isfinite(t->deadline) ? t->deadline : now()) - t->started;
}

static double match_seconds(const tuning *t) {
  return fmax(0.3, fmin(0.04 * whole_seconds(t), 3));
}

static double seconds_per_finalist(const tuning *t) {
  const double building = t->build_seconds * (0.2 + 1 / (double)t->pool->workers);
  return building + 3 * t->verify_seconds + 10 * t->pool->best_ms / 1e3;
}

// Some checks need another build of the variant, or of the reference, and so does the binary.
static double check_seconds(const tuning *t) {
  const double building = t->build_seconds * (1 + 6 / fmin(2, (double)t->pool->workers));
  const double running = (2.5 * t->reference_ms + 7 * t->pool->best_ms) / 1e3;
  return building + running + 20 * t->verify_seconds + 0.2;
}

static size_t most_finalists(const tuning *t) {
  if (!t->pool->device->is_cpu) return GPU_FINALISTS;
  return (size_t)fmax(2, fmin(0.06 * whole_seconds(t) / seconds_per_finalist(t), CPU_FINALISTS));
}

double tuning_finals_seconds(const tuning *t) {
  const double least = 2 * seconds_per_finalist(t) + match_seconds(t) + check_seconds(t);
  const double more = (double)most_finalists(t) * seconds_per_finalist(t);
  return least + fmin(more, 0.1 * (t->deadline - t->started));
}

static const job_item *player(const job *match, size_t entry) {
  for (const job_item *item = match->items; item < match->items + match->count; item++) {
    if (item->tag == entry) return item;
  }
  return NULL;
}

// The default and the previous winner play even if a budget kept them from being tried.
static void enter(finals *f, size_t entry) {
  if (entry == NO_ENTRY || player(&f->match, entry)) return;
  const ledger_entry *e = &f->tuning->ledger.entries[entry];
  if (e->known && !ledger_passed(e)) return;
  f->match.items[f->match.count++] = (job_item){.config = e->config, .tag = entry};
}

static void enter_fastest(finals *f, size_t count) {
  const ledger *l = &f->tuning->ledger;
  for (double limit = INFINITY; count > 0; count--) {
    size_t next = NO_ENTRY;
    for (size_t i = 0; i < l->count; i++) {
      if (!ledger_passed(&l->entries[i]) || l->entries[i].time.ms > limit || player(&f->match, i))
        continue;
      if (next == NO_ENTRY || l->entries[i].time.ms < l->entries[next].time.ms) next = i;
    }
    if (next == NO_ENTRY) return;
    limit = fmin(limit, within_reach * l->entries[next].time.ms);
    enter(f, next);
  }
}

static void submit_single(tuning *t, job *j, job_op op, const char *shape, const char *config) {
  text_free(&j->summary.bytes);
  *j = (job){.op = op, .shape = shape, .count = 1};
  j->items[0].config = config;
  pool_submit(t->pool, j);
}

// The match is one worker's, so the players are first built in parallel. It will see any failure
// for itself.
static kw_status rehearse(finals *f, bool *finished) {
  tuning *t = f->tuning;
  const size_t count = t->pool->workers > 1 && f->match.count > 1 ? f->match.count : 0;
  for (size_t i = 0; i < count; i++) {
    submit_single(t, &f->rehearsals[i], JOB_REHEARSE, t->problem->shape, f->match.items[i].config);
  }
  return tuning_wait(t, f->rehearsals, count, 2, "building the finalists", finished);
}

static kw_status hold_match(finals *f, bool with_challengers, bool *finished) {
  tuning *t = f->tuning;
  const double spare = t->deadline - now() - check_seconds(t) - match_seconds(t);
  const double affordable = interrupt_count() ? 1 : fmax(1, spare / seconds_per_finalist(t) - 1);
  text_free(&f->match.summary.bytes);
  f->match = (job){.op = JOB_MATCH, .shape = t->problem->shape};
  if (with_challengers) enter_fastest(f, (size_t)fmin(affordable, (double)most_finalists(t)));
  enter(f, f->standard);
  enter(f, f->previous);
  const double seconds = interrupt_count() || spare < 0 ? 0.1 : match_seconds(t);
  f->match.budget_ms =
      1e3 * fmin(seconds, 0.25 * (double)f->match.count + 1e-3 * 40 * t->pool->best_ms);
  TRY(rehearse(f, finished));
  if (!*finished) return KW_OK;
  pool_submit(t->pool, &f->match);
  TRY(tuning_wait(t, &f->match, 1, 2, "timing the finalists", finished));
  for (const job_item *item = f->match.items; *finished && item < f->match.items + f->match.count;
       item++) {
    const ledger_entry *e = &t->ledger.entries[item->tag];
    if (!e->known || item->status != e->status) TRY(ledger_record(&t->ledger, item->tag, item));
  }
  return KW_OK;
}

static comparison compare(const job_item *a, const job_item *b) {
  return compare_rounds(a->samples, b->samples,
                        a->sample_count < b->sample_count ? a->sample_count : b->sample_count);
}

// The fastest player, unless the previous winner is within the noise of it. NULL if all failed.
static const job_item *judge(finals *f) {
  const job_item *best = NULL, *previous = player(&f->match, f->previous);
  for (const job_item *item = f->match.items; item < f->match.items + f->match.count; item++) {
    if (item->status == TRIAL_OK && (!best || compare(item, best).ratio < 1)) best = item;
  }
  f->tuning->kept_previous = best && previous && previous != best && previous->status == TRIAL_OK &&
                             !clearly_faster(compare(best, previous));
  return f->tuning->kept_previous ? previous : best;
}

static bool applies_at(tuning *t, const char *shape, const char *config) {
  if (t->pool->data->verifying) return false;
  gen_variant variant;
  const bool applies = gen_variant_create(t->template, shape, config, &variant) == KW_OK;
  gen_variant_free(&variant);
  return applies;
}

// The tiny shapes go first, since they need the most builds. The even ones stand in for a size one
// higher where a constraint rules that out.
static kw_status submit_checks(finals *f, const char *config, size_t *count) {
  static const gen_relative order[] = {GEN_ONES,       GEN_PRIMES, GEN_RAGGED,
                                       GEN_ONE_HIGHER, GEN_SMALL,  GEN_DOUBLED};
  tuning *t = f->tuning;
  const char *relatives[GEN_RELATIVES], *shapes[CHECKS];
  TRY(gen_shape_relatives(t->template, t->problem->shape, &t->memory, relatives));
  const bool needs_even = !applies_at(t, relatives[GEN_ONE_HIGHER], config);
  bool has_sizes = false;
  *count = 0;
  for (size_t i = 0; i < COUNT_OF(order) && (order[i] < GEN_SMALL || needs_even); i++) {
    const char *shape = relatives[order[i]];
    const bool differs = strcmp(shape, t->problem->shape) != 0;
    has_sizes |= differs;
    if (differs && applies_at(t, shape, config)) shapes[(*count)++] = shape;
  }
  t->checked_only_here = has_sizes && *count == 0;
  shapes[(*count)++] = t->problem->shape;
  for (size_t i = 0; i < *count; i++) submit_single(t, &f->checks[i], JOB_CHECK, shapes[i], config);
  return KW_OK;
}

static kw_status check(finals *f, size_t entry, bool *finished, bool *passed) {
  tuning *t = f->tuning;
  size_t count;
  TRY(submit_checks(f, t->ledger.entries[entry].config, &count));
  TRY(tuning_wait(t, f->checks, count, 2, "checking the winner at other sizes", finished));
  *passed = *finished;
  for (job *j = f->checks; *passed && j < f->checks + count; j++) {
    job_item *item = &j->items[0];
    *passed = item->status == TRIAL_OK;
    if (*passed) continue;
    error_set("at %s: %s", j->shape, item->detail);
    job_item_finish(item, item->status, error_text());
    item->elsewhere = item->build_limit == 0;
    TRY(ledger_record(&t->ledger, entry, item));
  }
  return KW_OK;
}

static kw_status crown(finals *f, const job_item *victor) {
  tuning *t = f->tuning;
  const job_item *standard = player(&f->match, f->standard);
  t->time = victor->time;
  t->default_ms =
      standard && ledger_passed(&t->ledger.entries[f->standard]) ? standard->time.ms : 0;
  // Without a reference of its own, the template's was the default, which has just been timed well.
  if (!t->template->reference && t->default_ms > 0) t->reference_ms = t->default_ms;
  const db_winner winner = tuning_figures(t, victor->tag);
  const bundle *files = &t->template->files;
  TRY(db_put_winner(t->database, &winner, files->files,
                    files->kind == BUNDLE_BUILTIN ? 0 : files->count));
  t->winner = victor->tag;
  return KW_OK;
}

static kw_status find_entry(tuning *t, const char *config, size_t *entry) {
  bool is_new;
  *entry = NO_ENTRY;
  return config ? ledger_find(&t->ledger, config, false, entry, &is_new) : KW_OK;
}

// A stored winner that has now failed must not stay, even if nothing takes its place.
static kw_status dethrone(const finals *f) {
  const ledger_entry *e = f->previous == NO_ENTRY ? NULL : &f->tuning->ledger.entries[f->previous];
  const bool failed = e && e->known && trial_failed(e->status) && e->status != TRIAL_TIMEOUT &&
                      !strcmp(e->variant.hex, f->tuning->previous_variant.hex);
  return failed ? db_drop_winner(f->tuning->database, &f->tuning->ledger.key) : KW_OK;
}

static kw_status hold_finals(finals *f) {
  tuning *t = f->tuning;
  TRY(find_entry(t, t->default_config, &f->standard));
  TRY(find_entry(t, t->previous_config, &f->previous));
  bool finished = true, last = false;
  for (int matches = 1; finished && !last && ledger_best(&t->ledger) != NO_ENTRY; matches++) {
    bool passed = false;
    last = matches == MOST_MATCHES || (matches > 3 && now() > t->deadline);
    TRY(hold_match(f, !last, &finished));
    const job_item *victor = finished ? judge(f) : NULL;
    if (victor) TRY(check(f, victor->tag, &finished, &passed));
    if (passed) return crown(f, victor);
  }
  return dethrone(f);
}

kw_status tuning_finals(tuning *t) {
  finals *f = must_alloc(1, sizeof *f);
  f->tuning = t;
  const kw_status status = hold_finals(f);
  pool_abandon(t->pool);
  text_free(&f->match.summary.bytes);
  for (size_t i = 0; i < CHECKS; i++) text_free(&f->checks[i].summary.bytes);
  for (size_t i = 0; i < JOB_MOST_ITEMS; i++) text_free(&f->rehearsals[i].summary.bytes);
  free(f);
  return status;
}
