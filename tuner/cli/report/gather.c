// From the selected results to the report's JSON.
#include <string.h>

#include "runtime/catalog.h"
#include "tuner/cli/report/history.h"
#include "tuner/cli/report/report.h"
#include "tuner/cli/results.h"
#include "tuner/formats/json.h"

// A page stays quick to write and to open, however much the database holds.
enum { MOST_CHARTED = 100, MOST_CHECKED_FOR_TOP = 200 };

// The fastest variants, without those that the edited template no longer generates.
static json_t *top_json(report *r, const history *s, const db_winner *w, bool is_stale) {
  json_t *list = json_array();
  for (size_t i = 0;
       i < s->timed_count && json_array_size(list) < r->top && i < r->top + MOST_CHECKED_FOR_TOP;
       i++) {
    const db_trial *t = s->latest[i];
    if (!is_stale && strcmp(t->edition, w->edition) != 0 &&
        staleness_of(r->checker, &t->problem, t->config, t->variant, t->edition) == STALE_TEMPLATE)
      continue;
    json_array_append_new(
        list, json_pack("{so so so so sb}", "config", json_parsed(t->config), "variant",
                        json_text(t->variant), "ms", json_positive(t->ms), "spread",
                        json_positive(t->spread), "is_winner", !strcmp(t->variant, w->variant)));
  }
  return list;
}

static void add_history(report *r, const history *s, const db_winner *w, json_t *entry) {
  json_object_set_new(entry, "failures", history_failures(s));
  if (!w) {
    size_t failed = 0;
    for (size_t i = 0; i < s->count; i++) failed += trial_failed(s->trials[i].status);
    json_object_update_new(
        entry, json_pack("{sI sI}", "trials", (json_int_t)s->count, "failed", (json_int_t)failed));
    return;
  }
  json_t *heat = NULL;
  json_object_set_new(entry, "top",
                      top_json(r, s, w, !json_is_null(json_object_get(entry, "stale"))));
  json_object_set_new(entry, "parameters",
                      history_parameters(s, w->config, r->depth == DEPTH_CHARTS ? &heat : NULL));
  if (!heat) return;
  json_object_update_new(entry, json_pack("{so so so}", "heat", heat, "progress",
                                          history_progress(s), "histogram", history_spread(s)));
}

static kw_status describe(report *r, const db_problem *p, const db_winner *w, bool in_depth,
                          json_t *entry) {
  if (w) {
    const staleness reason = staleness_of_winner(r->checker, w);
    json_object_set_new(entry, "stale", json_text(staleness_reasons[reason]));
    if (!in_depth && r->depth == DEPTH_CHARTS) return KW_OK;
    TRY(report_add_limit(r, w, entry));
    if (!in_depth) return KW_OK;
    if (r->depth == DEPTH_CHARTS) TRY(report_add_source(r, w, entry));
  }
  history s;
  const kw_status status = history_open(&s, r->context->database, p, w);
  if (!status) add_history(r, &s, w, entry);
  history_close(&s);
  return status;
}

kw_status report_gather(report *r) {
  if (r->depth == DEPTH_PROBLEMS) return KW_OK;
  json_t *winners = json_array(), *unsolved = json_array();
  json_object_update_new(r->json, json_pack("{so so}", "winners", winners, "unsolved", unsolved));
  const char *kernel = r->given->operand_count ? r->given->operands[0] : "";
  if (r->winner_count)
    r->checker = staleness_open(r->context->database, catalog_is_path(kernel) ? kernel : NULL);
  for (size_t i = 0; i < r->problem_count; i++) {
    const db_winner *w = report_winner_of(r, &r->problems[i]);
    const bool in_depth = r->depth == DEPTH_TRIALS ||
                          (r->depth == DEPTH_CHARTS && json_array_size(winners) < MOST_CHARTED);
    json_t *entry = w ? json_winner(w) : json_problem(&r->problems[i]);
    json_array_append_new(w ? winners : unsolved, entry);
    TRY(describe(r, &r->problems[i], w, in_depth, entry));
  }
  return report_add_comparison(r);
}
