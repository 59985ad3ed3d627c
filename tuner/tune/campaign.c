#include "tuner/tune/campaign.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tuner/cli/format.h"
#include "tuner/support/system.h"
#include "tuner/tune/interrupt.h"
#include "tuner/tune/progress.h"
#include "tuner/tune/summary.h"
#include "tuner/tune/visits.h"

// Parts of the time. Visits are not begun once the budget is overrun by more than their part again.
static const double visits_share = 0.1, first_turns_share = 0.5;

// A later turn searches for at least this many times as long as its finals take.
static const double least_search = 1.5;

tuning campaign_tuning(campaign *c, const agenda_item *item, const gen_problem *problem,
                       double deadline) {
  pool_assign(&c->pool, item->template, item->data);
  return (tuning){.options = &c->options,
                  .database = c->database,
                  .pool = &c->pool,
                  .template = item->template,
                  .problem = problem,
                  .deadline = deadline};
}

static size_t begun(const campaign *c) {
  return json_array_size(c->results);
}

// The result of a later turn takes the place of the earlier one, and counts that one's effort too.
static void keep_result(campaign *c, size_t index, json_t *result) {
  const json_t *earlier = json_array_get(c->results, index);
  if (!earlier) {
    json_array_append_new(c->results, result);
    return;
  }
  const double measured = json_number_at(earlier, "measured") + json_number_at(result, "measured");
  const double seconds = json_number_at(earlier, "seconds") + json_number_at(result, "seconds");
  json_object_set_new(result, "measured", json_count(measured));
  json_object_set_new(result, "seconds", json_real(seconds));
  json_array_set_new(c->results, index, result);
}

// A later turn that is interrupted before its finals leaves the earlier winner standing.
static kw_status conclude(campaign *c, size_t index, const tuning *t) {
  if (index < begun(c) && t->winner == NO_ENTRY && interrupt_count()) return KW_OK;
  json_t *result;
  const kw_status status = summary_json(t, &result);
  prospect *p = &c->prospects[index];
  p->limit_share = json_number_at(json_object_get(result, "limit"), "share");
  p->hope = json_number_at(result, "measured") > 0 || index == begun(c)
                ? search_hope(&t->search, c->options.may_settle)
                : 0;
  p->least_seconds = (1 + least_search) * tuning_finals_seconds(t);
  if (c->prints_each) summary_print(t);
  (c->weighs ? summary_print_line : summary_warn)(t);
  keep_result(c, index, result);
  return status;
}

static kw_status take_turn(campaign *c, size_t index, double deadline) {
  const agenda_item *item = &c->agenda.items[index];
  const bool is_first = index == begun(c);
  fprintf(stderr, "[%zu/%zu] %s %s %s", index + 1, c->agenda.count,
          is_first ? "Tuning" : "Searching on at", item->template->name, item->problem.shape);
  if (c->weighs)
    fprintf(stderr, " (at most %s left)", format_seconds(fmax(0, c->deadline - now())).text);
  fputc('\n', stderr);
  tuning t = campaign_tuning(c, item, &item->problem, deadline);
  t.measures_limits = c->options.fresh && begun(c) == 0;
  t.trials_since = c->options.fresh && !is_first ? c->started_at.text : NULL;
  kw_status status = tuning_run(&t);
  progress_clear();
  if (!status) status = conclude(c, index, &t);
  tuning_close(&t);
  return status;
}

static bool may_begin(const campaign *c) {
  return begun(c) < c->agenda.count && !interrupt_count() &&
         (begun(c) == 0 || c->begins_all || now() < c->deadline);
}

// How many of the agenda's shapes, from `first` on, are one template's.
static size_t count_siblings(const agenda *a, size_t first) {
  size_t end = first + 1;
  while (end < a->count && a->items[end].template == a->items[first].template) end++;
  return end - first;
}

// Each shape before `end` gets an equal share of the time that is left.
static kw_status take_first_turns(campaign *c, size_t end, double deadline) {
  while (begun(c) < end && may_begin(c))
    TRY(take_turn(c, begun(c), now() + (deadline - now()) / (double)(end - begun(c))));
  return KW_OK;
}

static kw_status tune_template(campaign *c) {
  const size_t first = begun(c), count = count_siblings(&c->agenda, first);
  const agenda_item *items = &c->agenda.items[first];
  if (!items->template->reference && !items->data->has_answers) {
    fprintf(stderr, "%s has no reference, so its default variant serves as one.\n",
            items->template->name);
  }
  bool visits;
  TRY(visits_are_likely(c, items, count, &visits));
  const double start = now();
  const double seconds = (c->deadline - start) * (double)count / (double)(c->agenda.count - first);
  TRY(take_first_turns(c, first + count, start + (visits ? 1 - visits_share : 1) * seconds));
  return visits ? visits_pay(c, items, count, start + seconds, visits_share * seconds) : KW_OK;
}

static kw_status run_evenly(campaign *c) {
  while (may_begin(c)) TRY(tune_template(c));
  return KW_OK;
}

static kw_status run_weighed(campaign *c) {
  const double whole = c->deadline - now(), searches_end = c->deadline - visits_share * whole;
  TRY(take_first_turns(c, c->agenda.count, now() + first_turns_share * whole));
  size_t which;
  double seconds;
  while (!interrupt_count() &&
         prospects_next(c->prospects, begun(c), searches_end - now(), &which, &seconds))
    TRY(take_turn(c, which, now() + seconds));
  for (size_t first = 0, count; first < begun(c) && !interrupt_count(); first += count) {
    count = count_siblings(&c->agenda, first);
    bool visits;
    TRY(visits_are_likely(c, &c->agenda.items[first], count, &visits));
    const double share = (c->deadline - now()) * (double)count / (double)(c->agenda.count - first);
    if (visits)
      TRY(visits_pay(c, &c->agenda.items[first], count, now() + share,
                     fmax(0, c->deadline - now() - share)));
  }
  return KW_OK;
}

kw_status campaign_run(campaign *c) {
  c->started_at = format_time(time(NULL));
  c->prospects = must_alloc(c->agenda.count, sizeof *c->prospects);
  const kw_status status = c->weighs ? run_weighed(c) : run_evenly(c);
  pool_shrink(&c->pool, 0);
  free(c->prospects);
  return status;
}
