#include "tuner/tune/campaign.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tuner/cli/format.h"
#include "tuner/support/system.h"
#include "tuner/tune/interrupt.h"
#include "tuner/tune/neighbours.h"
#include "tuner/tune/progress.h"
#include "tuner/tune/summary.h"

// The part of a shape's time that is kept for trying its winner at its neighbours. The visits are
// not begun once the budget is overrun by more than that again.
static const double visits_share = 0.1;

static tuning tuning_of(campaign *c, gen_template *t, const gen_problem *problem, double deadline) {
  return (tuning){.options = &c->options,
                  .database = c->database,
                  .pool = &c->pool,
                  .template = t,
                  .problem = problem,
                  .deadline = deadline};
}

static kw_status tune_item(campaign *c, double deadline) {
  const agenda_item *item = &c->agenda.items[c->begun++];
  fprintf(stderr, "[%zu/%zu] Tuning %s %s\n", c->begun, c->agenda.count, item->template->name,
          item->problem.shape);
  tuning t = tuning_of(c, item->template, &item->problem, deadline);
  t.measures_limits = c->options.fresh && c->begun == 1;
  const kw_status status = tuning_run(&t);
  progress_clear();
  if (!status && c->results) json_array_append_new(c->results, summary_json(&t));
  if (!status && !c->results) summary_print(&t);
  if (!status) summary_warn(&t);
  c->winners += t.winner != NO_ENTRY;
  tuning_close(&t);
  return status;
}

// A shape that this run has already reported gets its new winner in that report.
static void report_upset(campaign *c, const tuning *t) {
  const db_winner winner = tuning_figures(t, t->winner);
  if (!strcmp(winner.variant, t->previous_variant.hex)) return;
  text config = {0};
  format_config(winner.config, &config);
  fprintf(c->results ? stderr : stdout, "%s %s: a neighbour's winner is faster, at %s: %s\n",
          winner.problem.kernel, winner.problem.shape, format_ms(winner.ms).text,
          text_string(&config));
  text_free(&config);
  json_t *figures = json_winner(&winner), *result;
  json_object_del(figures, "trials");
  json_object_del(figures, "failed");
  size_t position;
  json_array_foreach(c->results, position, result) {
    if (json_equal(json_object_get(result, "kernel"), json_object_get(figures, "kernel")) &&
        json_equal(json_object_get(result, "shape"), json_object_get(figures, "shape")))
      json_object_update(result, figures);
  }
  json_decref(figures);
}

static kw_status pay_visit(campaign *c, gen_template *template, const visit *v, double deadline) {
  gen_problem problem;
  TRY(gen_problem_create(template, v->shape, &problem));
  fprintf(stderr, "Trying %zu neighbouring winner%s at %s %s\n", v->guest_count,
          v->guest_count > 1 ? "s" : "", template->name, v->shape);
  tuning t = tuning_of(c, template, &problem, deadline);
  t.guests = v->guests;
  t.guest_count = v->guest_count;
  const kw_status status = tuning_run(&t);
  progress_clear();
  if (!status && t.winner != NO_ENTRY) report_upset(c, &t);
  tuning_close(&t);
  gen_problem_free(&problem);
  return status;
}

// A shape that the user did not ask for may be one that can no longer be tuned, which is no
// failure.
static kw_status pay_visits(campaign *c, const agenda_item *items, size_t count, double deadline,
                            double grace) {
  arena memory = {0};
  visit *visits;
  size_t owed = 0, paid = 0;
  kw_status status = neighbours_owed(c->database, &c->pool, items, count, &memory, &visits, &owed);
  for (; !status && paid < owed && !interrupt_count() && now() < deadline + grace; paid++) {
    const double share = fmax(0, deadline - now()) / (double)(owed - paid);
    status = pay_visit(c, items->template, &visits[paid], now() + share);
    if (!status || status == KW_DATABASE) continue;
    fprintf(stderr, "kwhet: warning: passing over %s: %s\n", visits[paid].shape, error_text());
    status = KW_OK;
  }
  if (!status && paid < owed && !interrupt_count()) {
    fprintf(stderr,
            "kwhet: warning: the time ran out before %zu shapes of %s had tried their"
            " neighbours' winners\n",
            owed - paid, items->template->name);
  }
  arena_free(&memory);
  return status;
}

static kw_status has_neighbours(campaign *c, const agenda_item *items, size_t count, bool *has) {
  const device_info *device = c->pool.device;
  const db_filter filter = {
      .kernel = items->template->name, .device_id = device->id.hex, .driver = device->driver};
  arena memory = {0};
  db_winner *winners;
  size_t stored;
  const kw_status status = db_winners(c->database, &filter, &memory, &winners, &stored);
  *has = count > 1;
  for (size_t i = 0; i < stored; i++)
    *has |= strcmp(winners[i].problem.shape, items->problem.shape) != 0;
  *has &= c->options.shards < 2 && !items->data->timed && !items->data->verifying;
  arena_free(&memory);
  return status;
}

static bool may_begin(const campaign *c) {
  return c->begun < c->agenda.count && !interrupt_count() && (c->begun == 0 || now() < c->deadline);
}

// Each shape gets an equal share of the time that is left.
static kw_status tune_template(campaign *c) {
  const agenda_item *items = &c->agenda.items[c->begun];
  const size_t first = c->begun, left = c->agenda.count - first;
  size_t count = 1;
  while (count < left && items[count].template == items->template) count++;
  pool_assign(&c->pool, items->template, items->data);
  if (!items->template->reference && !items->data->has_answers) {
    fprintf(stderr, "%s has no reference, so its default variant serves as one.\n",
            items->template->name);
  }
  bool visits;
  TRY(has_neighbours(c, items, count, &visits));
  const double start = now(), seconds = (c->deadline - start) * (double)count / (double)left;
  const double searches_end = start + (visits ? 1 - visits_share : 1) * seconds;
  while (c->begun < first + count && may_begin(c))
    TRY(tune_item(c, now() + (searches_end - now()) / (double)(first + count - c->begun)));
  return visits ? pay_visits(c, items, count, start + seconds, visits_share * seconds) : KW_OK;
}

kw_status campaign_run(campaign *c) {
  kw_status status = KW_OK;
  while (!status && may_begin(c)) status = tune_template(c);
  pool_shrink(&c->pool, 0);
  return status;
}
