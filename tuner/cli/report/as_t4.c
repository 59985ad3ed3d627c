// One problem's trials in the field's T4 format.
#include <stdlib.h>

#include "base/memory.h"
#include "tuner/cli/report/history.h"
#include "tuner/cli/report/report.h"
#include "tuner/formats/json.h"

static const char *invalidity_of(const db_trial *trial) {
  static const char *const words[TRIAL_STATUS_COUNT] = {
      [TRIAL_OK] = "correct",           [TRIAL_SLOW] = "correct",
      [TRIAL_WRONG] = "correctness",    [TRIAL_BUILD_ERROR] = "compile",
      [TRIAL_LAUNCH_ERROR] = "runtime", [TRIAL_CRASH] = "runtime",
      [TRIAL_TIMEOUT] = "timeout"};
  return !trial_failed(trial->status) && trial->ms <= 0 ? "timeout" : words[trial->status];
}

// Readers differ on the name of the compile time, and expect the overheads that kwhet does not
// measure.
static json_t *result_json(const db_trial *trial) {
  json_t *ms = trial_failed(trial->status) ? json_null() : json_positive(trial->ms);
  const bool is_timed = json_is_number(ms);
  json_t *result = json_pack(
      "{so so s{sf sf sf sf sf so} ss si s[{ss so ss}] s[s]}", "timestamp",
      json_text(trial->tuned_at), "configuration", json_parsed(trial->config), "times",
      "compilation_time", trial->build_ms, "compilation", trial->build_ms, "framework", 0.0,
      "search_algorithm", 0.0, "validation", 0.0, "runtimes",
      is_timed ? json_pack("[O]", ms) : json_array(), "invalidity", invalidity_of(trial),
      "correctness", is_timed && !db_is_unverified(trial->conditions), "measurements", "name",
      "time", "value", is_timed ? json_incref(ms) : json_string(trial_status_names[trial->status]),
      "unit", "milliseconds", "objectives", "time");
  json_decref(ms);
  return result;
}

static kw_status refuse_several(const report *r) {
  enum { SHOWN = 12 };
  error_set(
      "T4 holds the trials of one kernel at one shape on one device, and there are %zu of those%s",
      r->problem_count,
      r->problem_count ? "; narrow them with KERNEL, --shape, --device or --driver:" : "");
  for (const db_problem *p = r->problems;
       p && p < r->problems + r->problem_count && p < r->problems + SHOWN; p++)
    error_set("%s\n  %s %s on %s, %s", error_text(), p->kernel, p->shape, p->device, p->driver);
  return KW_INVALID;
}

static void print_results(const history *s) {
  bool *is_latest = must_alloc(s->count, sizeof *is_latest);
  for (size_t i = 0; i < s->latest_count; i++) is_latest[s->latest[i] - s->trials] = true;
  const char *separator = "\n";
  for (size_t i = 0; i < s->count; i++) {
    if (!is_latest[i]) continue;
    json_t *result = result_json(&s->trials[i]);
    fputs(separator, stdout);
    json_dumpf(result, stdout, JSON_REAL_PRECISION(15));
    json_decref(result);
    separator = ",\n";
  }
  free(is_latest);
}

kw_status report_as_t4(report *r) {
  if (r->problem_count != 1) return refuse_several(r);
  const db_problem *p = r->problems;
  history s;
  const kw_status status = history_open(&s, r->context->database, p, report_winner_of(r, p));
  if (!status) {
    json_t *metadata = json_pack("{ss so so so so so}", "timeunit", "milliseconds", "kernel",
                                 json_text(p->kernel), "shape", json_text(p->shape), "device",
                                 json_text(p->device), "driver", json_text(p->driver), "conditions",
                                 json_text(s.count ? s.trials->conditions : NULL));
    fputs("{\"schema_version\": \"1.0.0\",\n\"metadata\": ", stdout);
    json_dumpf(metadata, stdout, 0);
    json_decref(metadata);
    fputs(",\n\"results\": [", stdout);
    print_results(&s);
    fputs("\n]}\n", stdout);
  }
  history_close(&s);
  return status;
}
