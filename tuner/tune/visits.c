#include "tuner/tune/visits.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tuner/cli/format.h"
#include "tuner/support/system.h"
#include "tuner/tune/interrupt.h"
#include "tuner/tune/neighbours.h"
#include "tuner/tune/progress.h"
#include "tuner/tune/summary.h"

// A shape that this run has already reported gets its new winner in that report.
static kw_status report_upset(campaign *c, const tuning *t) {
  const db_winner winner = tuning_figures(t, t->winner);
  if (!strcmp(winner.variant, t->previous_variant.hex)) return KW_OK;
  text config = {0};
  format_config(winner.config, &config);
  fprintf(c->prints_each ? stdout : stderr, "%s %s: a neighbour's winner is faster, at %s: %s\n",
          winner.problem.kernel, winner.problem.shape, format_ms(winner.ms).text,
          text_string(&config));
  text_free(&config);
  json_t *figures, *result;
  const kw_status status = summary_winner(t, &figures);
  json_object_del(figures, "trials");
  json_object_del(figures, "failed");
  size_t position;
  json_array_foreach(c->results, position, result) {
    if (json_equal(json_object_get(result, "kernel"), json_object_get(figures, "kernel")) &&
        json_equal(json_object_get(result, "shape"), json_object_get(figures, "shape")))
      json_object_update(result, figures);
  }
  json_decref(figures);
  return status;
}

static kw_status pay_visit(campaign *c, const agenda_item *item, const visit *v, double deadline) {
  gen_problem problem;
  TRY(gen_problem_create(item->template, v->shape, &problem));
  fprintf(stderr, "Trying %zu neighbouring winner%s at %s %s\n", v->guest_count,
          v->guest_count > 1 ? "s" : "", item->template->name, v->shape);
  tuning t = campaign_tuning(c, item, &problem, deadline);
  t.guests = v->guests;
  t.guest_count = v->guest_count;
  kw_status status = tuning_run(&t);
  progress_clear();
  if (!status && t.winner != NO_ENTRY) status = report_upset(c, &t);
  tuning_close(&t);
  gen_problem_free(&problem);
  return status;
}

// A shape that the user did not ask for may be one that can no longer be tuned, which is no
// failure.
kw_status visits_pay(campaign *c, const agenda_item *items, size_t count, double deadline,
                     double grace) {
  arena memory = {0};
  visit *visits;
  size_t owed = 0, paid = 0;
  pool_assign(&c->pool, items->template, items->data);
  kw_status status = neighbours_owed(c->database, &c->pool, items, count, &memory, &visits, &owed);
  for (; !status && paid < owed && !interrupt_count() && now() < deadline + grace; paid++) {
    const double share = fmax(0, deadline - now()) / (double)(owed - paid);
    status = pay_visit(c, items, &visits[paid], now() + share);
    if (!status || status == KW_DATABASE) continue;
    fprintf(stderr, "kwhet: warning: passing over %s: %s\n", visits[paid].shape, error_text());
    status = KW_OK;
  }
  if (!status && paid < owed && !interrupt_count()) {
    fprintf(stderr,
            "kwhet: warning: the time ran out before neighbours' winners were tried at %zu of the "
            "shapes of %s\n",
            owed - paid, items->template->name);
  }
  arena_free(&memory);
  return status;
}

kw_status visits_are_likely(campaign *c, const agenda_item *items, size_t count, bool *likely) {
  const device_info *device = c->pool.device;
  const db_filter filter = {
      .kernel = items->template->name, .device_id = device->id.hex, .driver = device->driver};
  arena memory = {0};
  db_winner *winners;
  size_t stored;
  const kw_status status = db_winners(c->database, &filter, &memory, &winners, &stored);
  *likely = count > 1;
  for (size_t i = 0; i < stored; i++)
    *likely |= strcmp(winners[i].problem.shape, items->problem.shape) != 0;
  *likely &= c->options.shards < 2 && !items->data->timed && !items->data->verifying;
  arena_free(&memory);
  return status;
}
