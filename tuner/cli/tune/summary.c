#include "tuner/cli/tune/summary.h"

#include <stdio.h>
#include <string.h>

#include "tuner/cli/results.h"
#include "tuner/formats/figures.h"

static const char *remark_on(const tune_result *r) {
  if (db_is_unverified(r->winner.conditions)) return " (unverified)";
  if (r->blindness) return " (nothing else was tried: the data cannot tell right from wrong)";
  return r->kept_previous ? " (kept: nothing was clearly faster)" : "";
}

static void print_gain(const char *before, double ms, const char *over, const db_winner *w) {
  if (ms > 0) printf("%s%s over the %s (%s)", before, format_gain(ms, w->ms), over, format_ms(ms));
}

static void print_winner(const tune_result *r) {
  const db_winner *w = &r->winner;
  printf("  winner    %s%s\n", format_config(w->config), remark_on(r));
  printf("  time      %s ± %.1f%%", format_ms(w->ms), 100 * w->spread);
  if (w->flops > 0) printf(", %s GFLOP/s", format_rate(w->flops, w->ms));
  if (w->bytes > 0) printf(", %s GB/s", format_rate(w->bytes, w->ms));
  print_gain("\n  gain      ", w->default_ms, "default", w);
  print_gain(w->default_ms > 0 ? ", " : "\n  gain      ", w->reference_ms, "reference", w);
  putchar('\n');
  json_t *explanation = json_explanation(&r->explanation);
  explanation_print(explanation, "  does      ", "  note      ");
  json_decref(explanation);
}

void summary_print(const tune_result *r) {
  const db_problem *p = &r->winner.problem;
  const trial_counts *n = &r->trials;
  printf("%s%s%s\n", p->kernel, *p->shape ? " " : "", p->shape);
  if (r->winner.config) {
    print_winner(r);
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

void summary_print_cover(const tune_problem *problem, const tune_result *results, size_t count) {
  printf("%s %s keeps these winners, and gets the default where that is faster\n",
         problem->template->name, problem->range->text);
  for (const tune_result *r = results; r < results + count; r++) {
    if (!r->covers) continue;
    printf("  %s\n    %s\n", *r->covers ? r->covers : r->winner.problem.shape,
           format_config(r->winner.config));
  }
  fflush(stdout);
}

static void warn_of_data(const tune_result *r) {
  if (r->blindness)
    fprintf(stderr, "kwhet: warning: %s. Until then, nothing may displace the default.\n",
            r->blindness);
  if (r->unstored)
    fprintf(stderr, "kwhet: warning: the stored winner stays, since %s\n", r->unstored);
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
  warn_of_data(r);
}

void summary_warn(const tune_result *r) {
  warn_of_data(r);
  if (r->is_noisy) {
    fprintf(stderr,
            "kwhet: warning: times varied by %.0f%%, too noisy to tell close variants apart;"
            " tune again when the machine is idle\n",
            100 * r->winner.spread);
  }
  if (r->checked_only_here && !r->blindness) {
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
  json_object_set_new(result, "explanation", json_explanation(&r->explanation));
  if (r->covers) json_object_set_new(result, "covers", json_text(r->covers));
  json_object_update_new(
      result, json_pack("{so so sI so sf sb so so}", "blind", json_text(r->blindness), "limit",
                        json_roofline(&r->limit, &r->winner), "measured", (json_int_t)n->measured,
                        "variants", json_count(r->variants), "seconds", r->seconds, "noisy",
                        r->is_noisy, "statuses", statuses, "failures", failures));
  return result;
}
