#include "tuner/tune/overview.h"

#include <math.h>

#include "tuner/cli/format.h"
#include "tuner/cli/table.h"

static void add_row(table *t, const json_t *result) {
  const double ms = json_number_at(result, "ms");
  const double share = json_number_at(json_object_get(result, "limit"), "share");
  text tried = {0};
  text_printf(&tried, "%.0f/%.0f", json_number_at(result, "trials"),
              json_number_at(result, "failed"));
  TABLE_ROW(t, json_text_at(result, "kernel"), json_text_at(result, "shape"),
            ms > 0 ? format_ms(ms).text : "no winner",
            format_gain(json_number_at(result, "default_ms"), ms).text,
            format_gain(json_number_at(result, "reference_ms"), ms).text,
            format_percent(share).text, text_string(&tried),
            format_seconds(json_number_at(result, "seconds")).text);
  text_free(&tried);
}

void overview_print(const json_t *results, size_t shapes, double seconds) {
  table t = {.alignment = "llrrrrrr"};
  TABLE_ROW(&t, "kernel", "shape", "time", "vs default", "vs reference", "of limit", "tried/failed",
            "tuned for");
  size_t position, winners = 0, compared = 0, noisy = 0;
  double log_gains = 0;
  json_t *result;
  json_array_foreach(results, position, result) {
    const double ms = json_number_at(result, "ms"),
                 default_ms = json_number_at(result, "default_ms");
    add_row(&t, result);
    winners += ms > 0;
    noisy += json_is_true(json_object_get(result, "noisy"));
    if (ms <= 0 || default_ms <= 0) continue;
    compared++;
    log_gains += log(default_ms / ms);
  }
  table_print(&t, "");
  printf("\nIn %s, %zu of %zu shapes got a winner.", format_seconds(seconds).text, winners, shapes);
  if (compared)
    printf(" Their mean gain over the defaults is %s.",
           format_gain(exp(log_gains / (double)compared), 1).text);
  if (noisy)
    printf(
        "\nAt %zu, times were too noisy to tell close variants apart; tune again when the machine "
        "is idle.",
        noisy);
  puts("\n`kwhet report KERNEL` shows the winners, any failures, and what bounds the speed.");
}
