#include "tuner/cli/tune/summary.h"

#include <stdio.h>
#include <string.h>

#include "tuner/cli/results.h"
#include "tuner/formats/figures.h"

static void print_winner(const db_winner *w, bool kept_previous) {
  printf("  winner    %s%s\n", format_config(w->config),
         kept_previous ? " (kept: nothing was clearly faster)" : "");
  printf("  time      %s ± %.1f%%", format_ms(w->ms), 100 * w->spread);
  if (w->flops > 0) printf(", %s GFLOP/s", format_rate(w->flops, w->ms));
  if (w->bytes > 0) printf(", %s GB/s", format_rate(w->bytes, w->ms));
  printf("\n  gain      ");
  if (w->default_ms > 0)
    printf("%s over the default (%s), ", format_gain(w->default_ms, w->ms),
           format_ms(w->default_ms));
  printf("%s over the reference (%s)\n", format_gain(w->reference_ms, w->ms),
         format_ms(w->reference_ms));
}

void summary_print(const tune_result *r) {
  const db_problem *p = &r->winner.problem;
  const trial_counts *n = &r->trials;
  printf("%s%s%s\n", p->kernel, *p->shape ? " " : "", p->shape);
  if (r->winner.config) {
    print_winner(&r->winner, r->kept_previous);
  } else {
    puts("  winner    none");
  }
  printf("  variants  %zu tried", n->tried);
  if (r->variants > 0) printf(" of %.0f", r->variants);
  if (n->measured < n->tried) printf(" (%zu in earlier runs)", n->tried - n->measured);
  printf(" in %s; %zu failed\n", format_seconds(r->seconds), n->failed);
  for (trial_status status = 0; status < TRIAL_STATUS_COUNT; status++) {
    const char *detail = n->by_status[status].detail;
    if (!detail || !trial_failed(status)) continue;
    printf("    %zu %s, such as %s\n      %.*s\n", n->by_status[status].count,
           trial_status_names[status], format_config(n->by_status[status].config),
           (int)strcspn(detail, "\n"), detail);
  }
  fflush(stdout);
}

void summary_print_line(const tune_result *r) {
  const db_winner *w = &r->winner;
  if (w->config) {
    fprintf(stderr, "  %s, %s over the default", format_ms(w->ms),
            format_gain(w->default_ms, w->ms));
  } else {
    fputs("  no winner", stderr);
  }
  fprintf(stderr, "; %zu tried, %zu failed\n", r->trials.tried, r->trials.failed);
}

void summary_warn(const tune_result *r) {
  if (r->is_noisy) {
    fprintf(stderr,
            "kwhet: warning: times varied by %.0f%%, too noisy to tell close variants apart;"
            " tune again when the machine is idle\n",
            100 * r->winner.spread);
  }
  if (r->checked_only_here) {
    fputs(
        "kwhet: warning: its constraints or data kept the winner from being checked at any other "
        "size\n",
        stderr);
  }
  if (r->reference_warning) fprintf(stderr, "kwhet: warning: %s\n", r->reference_warning);
}

json_t *summary_json(const tune_result *r) {
  const trial_counts *n = &r->trials;
  json_t *statuses = json_object(), *failures = json_array();
  for (trial_status status = 0; status < TRIAL_STATUS_COUNT; status++) {
    const json_int_t count = (json_int_t)n->by_status[status].count;
    json_object_set_new(statuses, trial_status_names[status], json_integer(count));
    if (!count || !trial_failed(status)) continue;
    json_array_append_new(
        failures, json_pack("{ss sI so so}", "status", trial_status_names[status], "count", count,
                            "config", json_parsed(n->by_status[status].config), "detail",
                            json_text(n->by_status[status].detail)));
  }
  db_winner counted = r->winner;
  counted.trials = n->tried;
  counted.failures = n->failed;
  json_t *result = json_winner(&counted);
  json_object_update_new(
      result,
      json_pack("{so sI so sf sb so so}", "limit", json_roofline(&r->limit, &r->winner), "measured",
                (json_int_t)n->measured, "variants", json_count(r->variants), "seconds", r->seconds,
                "noisy", r->is_noisy, "statuses", statuses, "failures", failures));
  return result;
}
