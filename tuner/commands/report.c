// kwhet report
#include <stdio.h>
#include <string.h>

#include "base/suggest.h"
#include "runtime/catalog.h"
#include "tuner/cli/application.h"
#include "tuner/cli/format.h"
#include "tuner/cli/table.h"
#include "tuner/support/devices.h"

typedef struct {
  const char *db_path;
  db_winner *winners;
  size_t count;
  const kwhet_plan *plan;  // what an application gets at --shape
} report;

static void add_row(table *t, const db_winner *w) {
  text config = {0};
  char trials[48];
  format_config(w->config, &config);
  if (strncmp(w->conditions, "cold", 4) == 0) text_add(&config, " (cold caches)");
  snprintf(trials, sizeof trials, "%zu/%zu", w->trials, w->failures);
  TABLE_ROW(t, w->problem.kernel, w->problem.shape, format_ms(w->ms).text,
            format_gain(w->default_ms, w->ms).text, format_gain(w->reference_ms, w->ms).text,
            format_rate(w->flops, w->ms).text, format_rate(w->bytes, w->ms).text, trials,
            text_string(&config));
  text_free(&config);
}

static bool same_device(const db_winner *a, const db_winner *b) {
  return !strcmp(a->problem.device_id, b->problem.device_id) &&
         !strcmp(a->problem.driver, b->problem.driver);
}

static void print_plan(const kwhet_plan *plan) {
  table t = {.alignment = "ll"};
  text config = {0};
  format_config(plan->variant.config, &config);
  printf("At %s, an application gets:\n", plan->problem.shape);
  TABLE_ROW(&t, "device", plan->handle->device.name);
  TABLE_ROW(&t, "origin", plan->origin);
  TABLE_ROW(&t, "variant", text_string(&config));
  TABLE_ROW(&t, "built from", plan->built_from);
  TABLE_ROW(&t, "why", text_string(&plan->why));
  table_print(&t, "  ");
  text_free(&config);
}

static json_t *plan_json(const kwhet_plan *plan) {
  if (!plan) return json_null();
  return json_pack("{so so ss so ss ss so}", "device", json_text(plan->handle->device.name),
                   "shape", json_text(plan->problem.shape), "origin", plan->origin, "config",
                   json_parsed(plan->variant.config), "variant", plan->variant_name.hex,
                   "built_from", plan->built_from, "why", json_text(text_string(&plan->why)));
}

static void print_table(const report *r) {
  if (r->plan) print_plan(r->plan);
  if (r->count == 0 && !r->plan) printf("No winners in %s. `kwhet tune` finds some.\n", r->db_path);
  for (size_t i = 0; i < r->count;) {
    const db_winner *first = &r->winners[i];
    table title = {.alignment = "ll"}, t = {.alignment = "llrrrrrrl"};
    if (i || r->plan) putchar('\n');
    TABLE_ROW(&title, first->problem.device, first->problem.driver);
    table_print(&title, "");
    TABLE_ROW(&t, "kernel", "shape", "time", "vs default", "vs reference", "GFLOP/s", "GB/s",
              "tried/failed", "winner");
    for (; i < r->count && same_device(first, &r->winners[i]); i++) add_row(&t, &r->winners[i]);
    table_print(&t, "  ");
  }
}

static void print_json(const report *r) {
  json_t *winners = json_array();
  for (size_t i = 0; i < r->count; i++) json_array_append_new(winners, json_winner(&r->winners[i]));
  json_print(json_pack("{so so so}", "database", json_text(r->db_path), "plan", plan_json(r->plan),
                       "winners", winners));
}

static const struct format {
  const char *name;
  void (*print)(const report *r);
} formats[] = {{"table", print_table}, {"json", print_json}};

static kw_status find_format(const invocation *given, const struct format **out) {
  const char *wanted = option_text(given, "--format"), *names[COUNT_OF(formats)];
  const bool json = option_text(given, "--json") != NULL;
  if (json && wanted && strcmp(wanted, "json") != 0)
    return FAIL(KW_INVALID, "--json contradicts --format %s", wanted);
  if (!wanted) wanted = json ? "json" : "table";
  for (size_t i = 0; i < COUNT_OF(formats); i++) {
    names[i] = formats[i].name;
    *out = &formats[i];
    if (!strcmp(wanted, names[i])) return KW_OK;
  }
  error_set_unknown("format", wanted, names, COUNT_OF(names));
  return KW_INVALID;
}

static kw_status make_plan(context *c, const invocation *given, kwhet_plan **plan) {
  if (!given->operand_count) return FAIL(KW_INVALID, "--shape needs a kernel");
  TRY(context_open_for_templates(c, given));
  kwhet *k;
  TRY(application_open(c, &k));
  const kw_status status =
      (kw_status)kwhet_plan_create(k, given->operands[0], option_text(given, "--shape"), plan);
  kwhet_close(k);
  return status;
}

// With a plan, the database is already open if it can be read.
static kw_status gather(context *c, const invocation *given, arena *memory, report *r) {
  db_filter filter = {.count_trials = true};
  const char *device = option_text(given, "--device"),
             *kernel = given->operand_count ? given->operands[0] : NULL;
  if (!r->plan) TRY(context_open_database(c, given, DB_READ));
  if (!r->plan && device) TRY(devices_choose(device, &c->device, &c->device_index));
  if (device) filter.device_id = c->device.id.hex;
  if (kernel && c->database) TRY(context_stored_name(c, kernel, &filter.kernel));
  size_t count = 0;
  r->db_path = text_string(&c->db_path);
  if (c->database) TRY(db_winners(c->database, &filter, memory, &r->winners, &count));
  for (size_t i = 0; i < count; i++) {
    const db_problem *problem = &r->winners[i].problem;
    if ((!kernel || !catalog_forced_builtin(kernel) || problem->builtin) &&
        (!r->plan || !strcmp(problem->shape, r->plan->problem.shape)))
      r->winners[r->count++] = r->winners[i];
  }
  return KW_OK;
}

static kw_status run(const invocation *given) {
  const struct format *format;
  TRY(find_format(given, &format));
  context c = {0};
  arena memory = {0};
  kwhet_plan *plan = NULL;
  kw_status status = option_text(given, "--shape") ? make_plan(&c, given, &plan) : KW_OK;
  report r = {.plan = plan};
  if (!status) status = gather(&c, given, &memory, &r);
  if (!status) format->print(&r);
  kwhet_plan_destroy(plan);
  arena_free(&memory);
  context_close(&c);
  return status;
}

static const option options[] = {
    {"--shape", "SHAPE", "show what an application gets at this shape, and why", false},
    {"--format", "table|json", "how to print (default: table)", false},
    {0},
};

const command report_command = {"report", "[KERNEL|FILE]", "Show the stored winners", 0, 1, options,
                                run};
