#include "tuner/engine/stages/keep_winner.h"

#include <string.h>

#include "runtime/candidates.h"

// Many points can generate one variant. A space with more points than this is not gone through, and
// is taken to hold an untried one.
enum { MOST_LISTED_POINTS = 2000 };

static kw_status is_servable(const stage_context *c, const db_winner *w, bool *out) {
  *out = false;
  if (!w || db_is_unverified(w->conditions)) return KW_OK;
  return winner_is_current(w, c->problem->template, out);
}

static bool has_trial_since(const trial_log *log, const db_winner *w) {
  for (size_t i = 0; i < log->earlier_count; i++) {
    if (strcmp(log->earlier[i].tuned_at, w->tuned_at) > 0) return true;
  }
  return false;
}

static kw_status walk_to_untried(stage_context *c, search *s, bool *has_untried) {
  size_t entry = 0;
  kw_status status = KW_OK;
  for (*has_untried = true; !status && entry != NO_ENTRY;) {
    point at;
    text config = {0};
    TRY(search_next(s, false, &at, has_untried));
    if (!*has_untried) break;
    space_config(s->space, &at, &config);
    status = trial_log_recall(&c->log, text_string(&config), &entry);
    text_free(&config);
  }
  return status;
}

static kw_status find_untried(stage_context *c, space *all, bool *has_untried) {
  const strategy *in_order;
  search s = {0};
  *has_untried = !c->request->trials || c->log.count < c->request->trials;
  if (!*has_untried || c->variants < 0 || c->variants > MOST_LISTED_POINTS) return KW_OK;
  TRY(strategy_named("exhaustive", &in_order));
  kw_status status = search_start(&s, all, in_order, 0);
  if (!status) status = walk_to_untried(c, &s, has_untried);
  search_free(&s);
  return status;
}

kw_status problem_is_finished(stage_context *c, prepared_problem *prepared, bool *is_finished) {
  const tune_request *request = c->request;
  const db_winner *stored = prepared->baselines.previous;
  *is_finished = false;
  if (!request->spares_finished) return KW_OK;
  TRY(is_servable(c, stored, is_finished));
  if (!*is_finished) return KW_OK;
  if (request->is_busy != db_is_busy(stored->conditions)) {
    *is_finished = request->is_busy;
    return KW_OK;
  }
  if (request->stands_since && strcmp(stored->tuned_at, request->stands_since) >= 0) return KW_OK;
  bool has_untried;
  TRY(find_untried(c, &prepared->space, &has_untried));
  *is_finished = !has_untried && !has_trial_since(&c->log, stored);
  return KW_OK;
}

// A winner that has come since the search began may be of another text of the template, as when a
// program has been recorded twice.
static kw_status protect(const stage_context *c, const finals_outcome *finals, const db_winner *w,
                         bool *is_protected) {
  if (db_is_busy(w->conditions) || db_is_unverified(w->conditions)) return KW_OK;
  if (finals->previous_failed && !strcmp(finals->previous->variant, w->variant)) return KW_OK;
  *is_protected = !finals->previous;
  return *is_protected ? KW_OK : is_servable(c, w, is_protected);
}

kw_status stored_winner_is_protected(const stage_context *c, const finals_outcome *finals,
                                     bool *is_protected) {
  const db_problem *key = &c->log.key;
  const db_filter filter = {key->kernel, key->device_id, key->driver, .damaged = NULL};
  arena memory = {0};
  db_winner *all = NULL;
  size_t count = 0;
  kw_status status = c->request->is_busy
                         ? db_winners(c->request->database, &filter, &memory, &all, &count)
                         : KW_OK;
  *is_protected = false;
  for (size_t i = 0; !status && i < count; i++) {
    if (db_problem_order(&all[i].problem, key) == 0)
      status = protect(c, finals, &all[i], is_protected);
  }
  arena_free(&memory);
  return status;
}
