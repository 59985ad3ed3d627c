// The one table that ends a tuning of every built-in.
#include <math.h>

#include "base/memory.h"
#include "tuner/cli/table.h"
#include "tuner/cli/tune/summary.h"
#include "tuner/formats/figures.h"

static void add_row(table *t, const tune_result *r) {
  const db_winner *w = &r->winner;
  TABLE_ROW(t, w->problem.kernel, w->problem.shape, w->config ? format_ms(w->ms) : "no winner",
            format_gain(w->default_ms, w->ms), format_gain(w->reference_ms, w->ms),
            format_percent(r->limit.share),
            must_format("%zu/%zu", r->trials.tried, r->trials.failed), format_seconds(r->seconds));
}

void overview_print(const tune_results *results, size_t shapes, double seconds) {
  table t = {.alignment = "llrrrrrr"};
  TABLE_ROW(&t, "kernel", "shape", "time", "vs default", "vs reference", "of limit", "tried/failed",
            "tuned for");
  size_t winners = 0, compared = 0, noisy = 0;
  double log_gains = 0;
  for (const tune_result *r = results->all; r < results->all + results->count; r++) {
    add_row(&t, r);
    winners += r->winner.config != NULL;
    noisy += r->is_noisy;
    if (r->winner.default_ms <= 0) continue;
    compared++;
    log_gains += log(r->winner.default_ms / r->winner.ms);
  }
  table_print(&t, "");
  printf("\nIn %s, %zu of %zu shapes got a winner.", format_seconds(seconds), winners, shapes);
  if (compared)
    printf(" Their mean gain over the defaults is %s.",
           format_gain(exp(log_gains / (double)compared), 1));
  if (results->count && db_is_unverified(results->all->winner.conditions))
    printf("\nAll are unverified, so no application gets them.");
  if (noisy)
    printf(
        "\nAt %zu, times were too noisy to tell close variants apart; tune again when the machine "
        "is idle.",
        noisy);
  puts("\n`kwhet report KERNEL` shows the winners, any failures, and what bounds the speed.");
}
