#include "tuner/tune/summary.h"

#include <stdio.h>
#include <string.h>

#include "generator/variant.h"
#include "tuner/cli/format.h"
#include "tuner/measure/roofline.h"
#include "tuner/support/system.h"
#include "tuner/tune/blame.h"

// With more spread than this, a match cannot tell the finalists apart.
static const double noisy_spread = 0.1;

typedef struct {
  size_t tried, measured, failed;
  size_t counts[TRIAL_STATUS_COUNT];
  const ledger_entry *examples[TRIAL_STATUS_COUNT];
} tally;

static tally count(const ledger *l) {
  tally result = {0};
  for (const ledger_entry *e = l->entries; e < l->entries + l->count; e++) {
    if (!e->known) continue;
    result.tried++;
    result.measured += !e->stored;
    result.failed += trial_failed(e->status);
    if (result.counts[e->status]++ == 0) result.examples[e->status] = e;
  }
  return result;
}

static void print_winner(const tuning *t) {
  const double ms = t->time.ms;
  text config = {0};
  format_config(t->ledger.entries[t->winner].config, &config);
  printf("  winner    %s%s\n", text_string(&config),
         t->kept_previous ? " (kept: nothing was clearly faster)" : "");
  text_free(&config);
  printf("  time      %s ± %.1f%%", format_ms(ms).text, 100 * t->time.spread);
  if (t->problem->flops > 0) printf(", %s GFLOP/s", format_rate(t->problem->flops, ms).text);
  if (t->problem->bytes > 0) printf(", %s GB/s", format_rate(t->problem->bytes, ms).text);
  printf("\n  gain      ");
  if (t->default_ms > 0)
    printf("%s over the default (%s), ", format_gain(t->default_ms, ms).text,
           format_ms(t->default_ms).text);
  printf("%s over the reference (%s)\n", format_gain(t->reference_ms, ms).text,
         format_ms(t->reference_ms).text);
}

void summary_print(const tuning *t) {
  const tally n = count(&t->ledger);
  printf("%s%s%s\n", t->template->name, *t->problem->shape ? " " : "", t->problem->shape);
  if (t->winner == NO_ENTRY) {
    puts("  winner    none");
  } else {
    print_winner(t);
  }
  printf("  variants  %zu tried", n.tried);
  if (t->search.size > 0) printf(" of %.0f", t->search.size);
  if (n.measured < n.tried) printf(" (%zu in earlier runs)", n.tried - n.measured);
  printf(" in %s; %zu failed\n", format_seconds(now() - t->started).text, n.failed);
  for (int status = 0; status < TRIAL_STATUS_COUNT; status++) {
    const ledger_entry *e = n.examples[status];
    if (!e || !trial_failed((trial_status)status)) continue;
    text config = {0};
    format_config(e->config, &config);
    printf("    %zu %s, such as %s\n      %.*s\n", n.counts[status], trial_status_names[status],
           text_string(&config), (int)strcspn(e->detail, "\n"), e->detail);
    text_free(&config);
  }
  fflush(stdout);
}

void summary_print_line(const tuning *t) {
  const tally n = count(&t->ledger);
  if (t->winner == NO_ENTRY) {
    fputs("  no winner", stderr);
  } else {
    fprintf(stderr, "  %s, %s over the default", format_ms(t->time.ms).text,
            format_gain(t->default_ms, t->time.ms).text);
  }
  fprintf(stderr, "; %zu tried, %zu failed\n", n.tried, n.failed);
}

kw_status summary_winner(const tuning *t, json_t **out) {
  const tally n = count(&t->ledger);
  db_winner figures = tuning_figures(t, t->winner);
  figures.trials = n.tried;
  figures.failures = n.failed;
  *out = json_winner(&figures);
  gen_variant v = {0};
  if (figures.config) TRY(gen_variant_create(t->template, t->problem->shape, figures.config, &v));
  const double launches = gen_variant_launches(&v);
  gen_variant_free(&v);
  return roofline_add(t->database, &figures, t->template, launches, *out);
}

kw_status summary_json(const tuning *t, json_t **out) {
  const tally n = count(&t->ledger);
  json_t *statuses = json_object(), *failures = json_array();
  for (int status = 0; status < TRIAL_STATUS_COUNT; status++) {
    const ledger_entry *e = n.examples[status];
    json_object_set_new(statuses, trial_status_names[status],
                        json_integer((json_int_t)n.counts[status]));
    if (!e || !trial_failed((trial_status)status)) continue;
    json_array_append_new(failures,
                          json_pack("{ss sI so so}", "status", trial_status_names[status], "count",
                                    (json_int_t)n.counts[status], "config", json_parsed(e->config),
                                    "detail", json_text(e->detail)));
  }
  const kw_status status = summary_winner(t, out);
  json_object_update_new(
      *out, json_pack("{sI so sf sb so so}", "measured", (json_int_t)n.measured, "variants",
                      json_count(t->search.size), "seconds", now() - t->started, "noisy",
                      t->time.spread > noisy_spread, "statuses", statuses, "failures", failures));
  return status;
}

void summary_warn(const tuning *t) {
  if (t->time.spread > noisy_spread) {
    fprintf(stderr,
            "kwhet: warning: times varied by %.0f%%, too noisy to tell close variants apart;"
            " tune again when the machine is idle\n",
            100 * t->time.spread);
  }
  if (t->winner != NO_ENTRY && t->checked_only_here) {
    fputs(
        "kwhet: warning: its constraints or data kept the winner from being checked at any other "
        "size\n",
        stderr);
  }
  if (t->disagreements > 0 && !tuning_confirms_reference(t)) {
    blame_reference(t->template, "agrees with no other variant, so check it and the tolerance too");
    fprintf(stderr, "kwhet: warning: %s\n", error_text());
  }
}
