// kwhet report
#include <stdio.h>
#include <string.h>

#include "base/suggest.h"
#include "runtime/catalog.h"
#include "tuner/cli/context.h"
#include "tuner/cli/format.h"
#include "tuner/cli/table.h"
#include "tuner/support/devices.h"

typedef struct {
  const char *db_path;
  db_winner *winners;
  size_t count;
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

static void print_table(const report *r) {
  if (r->count == 0) printf("No winners in %s. `kwhet tune` finds some.\n", r->db_path);
  for (size_t i = 0; i < r->count;) {
    const db_winner *first = &r->winners[i];
    table title = {.alignment = "ll"}, t = {.alignment = "llrrrrrrl"};
    if (i) putchar('\n');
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
  json_print(json_pack("{so so}", "database", json_text(r->db_path), "winners", winners));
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

// The name that a kernel's results are stored under. Only a file needs loading to tell.
static kw_status stored_name(context *c, const char *kernel, arena *memory, const char **name) {
  const char *builtin = catalog_forced_builtin(kernel);
  gen_template t = {0};
  const kw_status status = catalog_load(kernel, c->database, &c->device, &t);
  *name = status ? builtin ? builtin : kernel : arena_string(memory, t.name);
  gen_template_close(&t);
  return status == KW_TEMPLATE && !catalog_is_path(kernel) ? KW_OK : status;
}

static kw_status gather(context *c, const invocation *given, arena *memory, report *r) {
  db_winner_filter filter = {.count_trials = true};
  const char *device = option_text(given, "--device"),
             *kernel = given->operand_count ? given->operands[0] : NULL;
  TRY(context_open_database(c, given, DB_READ));
  if (device) TRY(devices_choose(device, &c->device, &c->device_index));
  if (device) filter.device_id = c->device.id.hex;
  if (kernel) TRY(stored_name(c, kernel, memory, &filter.kernel));
  size_t count;
  *r = (report){.db_path = c->db_path.data};
  TRY(db_winners(c->database, &filter, memory, &r->winners, &count));
  for (size_t i = 0; i < count; i++) {
    if (!kernel || !catalog_forced_builtin(kernel) || r->winners[i].problem.builtin)
      r->winners[r->count++] = r->winners[i];
  }
  return KW_OK;
}

static kw_status run(const invocation *given) {
  const struct format *format;
  TRY(find_format(given, &format));
  context c = {0};
  arena memory = {0};
  report r;
  const kw_status status = gather(&c, given, &memory, &r);
  if (!status) format->print(&r);
  arena_free(&memory);
  context_close(&c);
  return status;
}

static const option options[] = {
    {"--format", "table|json", "how to print (default: table)", false},
    {0},
};

const command report_command = {"report", "[KERNEL|FILE]", "Show the stored winners", 0, 1, options,
                                run};
