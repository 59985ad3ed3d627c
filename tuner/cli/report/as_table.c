// The report for a terminal.
#include <string.h>

#include "base/memory.h"
#include "tuner/cli/report/report.h"
#include "tuner/cli/results.h"
#include "tuner/cli/table.h"
#include "tuner/formats/figures.h"
#include "tuner/formats/json.h"

#define EACH(item, object, key)                                                                  \
  for (size_t at_##item = 0; ((item) = json_array_get(json_object_get(object, key), at_##item)); \
       at_##item++)

static const char *whole_at(const json_t *object, const char *key) {
  return must_format("%.0f", json_number_at(object, key));
}

static const char *percent_at(const json_t *object, const char *key) {
  const json_t *share = json_object_get(object, key);
  return json_is_number(share) ? must_format("%.0f%%", 100 * json_number_value(share)) : "-";
}

static const char *ms_at(const json_t *object, const char *key) {
  return format_ms(json_number_at(object, key));
}

static const char *config_of(const json_t *object) {
  return format_object(json_object_get(object, "config"));
}

static void print_title(const char *before, const json_t *object, const char *first,
                        const char *second) {
  table title = {.alignment = "ll"};
  fputs(before, stdout);
  TABLE_ROW(&title, json_text_at(object, first), json_text_at(object, second));
  table_print(&title, "");
}

static void print_plan(const json_t *plan) {
  table t = {.alignment = "ll"};
  printf("At %s, an application gets:\n", json_text_at(plan, "shape"));
  TABLE_ROW(&t, "device", json_text_at(plan, "device"));
  TABLE_ROW(&t, "origin", json_text_at(plan, "origin"));
  TABLE_ROW(&t, "variant", config_of(plan));
  TABLE_ROW(&t, "built from", json_text_at(plan, "built_from"));
  TABLE_ROW(&t, "why", json_text_at(plan, "why"));
  table_print(&t, "  ");
}

static void add_winner(table *t, const json_t *w) {
  const double ms = json_number_at(w, "ms");
  const char *conditions = json_text_at(w, "conditions");
  const char *config = config_of(w), *stale = json_text_at(w, "stale");
  if (!strncmp(conditions, "cold", 4)) config = must_format("%s (cold caches)", config);
  if (strstr(conditions, "given")) config = must_format("%s (given data)", config);
  if (db_is_busy(conditions)) config = must_format("%s (busy device)", config);
  if (db_is_unverified(conditions)) config = must_format("%s (unverified)", config);
  if (*stale) config = must_format("%s (stale: %s)", config, stale);
  TABLE_ROW(t, json_text_at(w, "kernel"), json_text_at(w, "shape"), format_ms(ms),
            format_gain(json_number_at(w, "default_ms"), ms),
            format_gain(json_number_at(w, "reference_ms"), ms),
            format_rate(json_number_at(w, "gflops"), 1e-6),
            format_rate(json_number_at(w, "gbps"), 1e-6),
            format_percent(json_number_at(json_object_get(w, "limit"), "share")),
            must_format("%s/%s", whole_at(w, "trials"), whole_at(w, "failed")), config);
}

static void print_top(const json_t *w) {
  table t = {.alignment = "rrl"};
  const json_t *each, *best = json_array_get(json_object_get(w, "top"), 0);
  EACH(each, w, "top") {
    const bool is_winner = json_is_true(json_object_get(each, "is_winner"));
    TABLE_ROW(&t, ms_at(each, "ms"),
              format_gain(json_number_at(each, "ms"), json_number_at(best, "ms")),
              must_format("%s%s", config_of(each), is_winner ? " (the winner)" : ""));
  }
  if (best) puts("  Fastest in the search, before the finals:");
  table_print(&t, "    ");
}

static void print_parameters(const json_t *w) {
  table t = {.alignment = "lrl"};
  const json_t *parameter, *each;
  EACH(parameter, w, "parameters") {
    text costs = {0};
    EACH(each, parameter, "values") {
      format_value(json_object_get(each, "value"), &costs);
      text_printf(&costs, ": %s  ", format_gain(json_number_at(each, "cost"), 1));
    }
    if (costs.length) costs.data[costs.length - 2] = '\0';
    TABLE_ROW(&t, json_text_at(parameter, "name"), percent_at(parameter, "share"),
              text_string(&costs));
    text_free(&costs);
  }
  if (t.count)
    puts("  How much of the spread each parameter explains, and the best time with each value:");
  table_print(&t, "    ");
}

static void print_failures(const json_t *w) {
  const json_t *each;
  if (json_array_size(json_object_get(w, "failures"))) puts("  Failures:");
  EACH(each, w, "failures") {
    const char *detail = json_text_at(each, "detail");
    print_safely(must_format("    %s %s, such as %s\n      %.*s\n", whole_at(each, "count"),
                             json_text_at(each, "status"), config_of(each),
                             (int)strcspn(detail, "\n"), detail));
  }
}

static void print_details(const json_t *w) {
  const json_t *limit = json_object_get(w, "limit");
  const bool has_work = json_number_at(w, "gflops") + json_number_at(w, "gbps") > 0;
  print_title("\n", w, "kernel", "shape");
  explanation_print(json_object_get(w, "explanation"), "  The winner: ", "    ");
  print_wrapped(
      "  ",
      json_is_object(limit) ? json_text_at(limit, "why")
      : has_work
          ? "The device's limits are not known; the next tuning there measures them."
          : "With `work` in the template, this would tell how far it is from the device's limit.");
  print_top(w);
  print_parameters(w);
  print_failures(w);
}

static bool is_same_device(const json_t *a, const json_t *b) {
  return json_equal(json_object_get(a, "device_id"), json_object_get(b, "device_id")) &&
         json_equal(json_object_get(a, "driver"), json_object_get(b, "driver"));
}

static void print_winners(const json_t *winners, bool follows) {
  for (size_t first = 0, next = 0; first < json_array_size(winners); first = next) {
    const json_t *leader = json_array_get(winners, first);
    table t = {.alignment = "llrrrrrrrl"};
    print_title(first || follows ? "\n" : "", leader, "device", "driver");
    TABLE_ROW(&t, "kernel", "shape", "time", "vs default", "vs reference", "GFLOP/s", "GB/s",
              "of limit", "tried/failed", "winner");
    for (; is_same_device(leader, json_array_get(winners, next)); next++)
      add_winner(&t, json_array_get(winners, next));
    table_print(&t, "  ");
    for (size_t i = first; i < next && json_object_get(leader, "top"); i++)
      print_details(json_array_get(winners, i));
  }
}

static void print_comparison(const json_t *comparison) {
  table t = {.alignment = "llrrrl"};
  const json_t *pair;
  print_title("first:   ", json_object_get(comparison, "first"), "device", "driver");
  print_title("second:  ", json_object_get(comparison, "second"), "device", "driver");
  TABLE_ROW(&t, "kernel", "shape", "first", "second", "speed-up", "winner");
  EACH(pair, comparison, "pairs") {
    const bool is_same =
        json_equal(json_object_get(pair, "first_config"), json_object_get(pair, "second_config"));
    TABLE_ROW(
        &t, json_text_at(pair, "kernel"), json_text_at(pair, "shape"), ms_at(pair, "first_ms"),
        ms_at(pair, "second_ms"), format_gain(json_number_at(pair, "speedup"), 1),
        must_format("%s%s", is_same ? "the same" : "differs",
                    db_is_unverified(json_text_at(pair, "conditions")) ? " (unverified)" : ""));
  }
  table_print(&t, "  ");
  if (json_number_at(comparison, "speedup") > 0)
    printf("The second is %s as fast, as a geometric mean.\n",
           format_gain(json_number_at(comparison, "speedup"), 1));
  if (json_number_at(comparison, "unpaired") > 0)
    printf("%s winners have no match at the same shape and conditions.\n",
           whole_at(comparison, "unpaired"));
}

kw_status report_as_table(report *r) {
  const json_t *plan = json_object_get(r->json, "plan"), *each;
  const json_t *comparison = json_object_get(r->json, "comparison");
  if (json_is_object(comparison)) {
    print_comparison(comparison);
    return KW_OK;
  }
  if (json_is_object(plan)) print_plan(plan);
  if (r->winner_count == 0 && !json_is_object(plan)) {
    print_safely(must_format("No winners in %s. `kwhet tune` finds some.\n",
                             json_text_at(r->json, "database")));
  }
  print_winners(json_object_get(r->json, "winners"), json_is_object(plan));
  EACH(each, r->json, "unsolved") {
    print_title("\nNo winner: ", each, "kernel", "shape");
    print_title("  on ", each, "device", "driver");
    print_failures(each);
  }
  if (r->winner_count && r->depth == DEPTH_WINNERS)
    puts("\n`kwhet report KERNEL` explains a kernel's winners and failures.");
  return KW_OK;
}
