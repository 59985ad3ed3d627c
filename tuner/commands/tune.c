// kwhet tune
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tuner/cli/format.h"
#include "tuner/support/devices.h"
#include "tuner/support/system.h"
#include "tuner/tune/agenda.h"
#include "tuner/tune/interrupt.h"
#include "tuner/tune/progress.h"
#include "tuner/tune/summary.h"
#include "tuner/tune/workspace.h"

// What `kwhet tune` with no kernel and no budget may take.
static const double bare_seconds = 600;

typedef struct {
  context context;
  agenda agenda;
  tuning_options options;
  pool pool;
  double deadline;
  size_t winners;
  json_t *results;
} run_state;

static kw_status read_options(run_state *r, const invocation *given) {
  uint64_t trials = 0, workers = 0;
  double seconds = INFINITY;
  r->pool =
      (pool){.run_limit = 10, .build_limit = 60, .cold = option_text(given, "--cold") != NULL};
  TRY(option_seconds(given, "--time", &seconds));
  TRY(option_seconds(given, "--timeout", &r->pool.run_limit));
  TRY(option_seconds(given, "--build-timeout", &r->pool.build_limit));
  TRY(option_integer(given, "--trials", 1, UINT32_MAX, &trials));
  TRY(option_integer(given, "--jobs", 1, MOST_WORKERS, &workers));
  TRY(option_integer(given, "--seed", 0, UINT64_MAX, &r->pool.seed));
  r->options = (tuning_options){.trials = trials,
                                .workers = workers,
                                .may_settle = !trials && isinf(seconds),
                                .fresh = option_text(given, "--fresh") != NULL};
  r->deadline = now() + (r->options.may_settle && !given->operand_count ? bare_seconds : seconds);
  return strategy_named(option_text(given, "--strategy"), &r->options.strategy);
}

// Each shape gets an equal share of the time that is left.
static kw_status tune_item(run_state *r, size_t position) {
  agenda_item *item = &r->agenda.items[position];
  if (r->pool.template != item->template) {
    pool_shrink(&r->pool, 0);
    if (!item->template->reference) {
      fprintf(stderr, "%s has no reference, so its default variant serves as one.\n",
              item->template->name);
    }
  }
  r->pool.template = item->template;
  fprintf(stderr, "[%zu/%zu] Tuning %s %s\n", position + 1, r->agenda.count, item->template->name,
          item->problem.shape);
  tuning t = {.options = &r->options,
              .database = r->context.database,
              .pool = &r->pool,
              .template = item->template,
              .problem = &item->problem,
              .deadline = now() + (r->deadline - now()) / (double)(r->agenda.count - position)};
  const kw_status status = tuning_run(&t);
  progress_clear();
  if (!status && r->context.json) json_array_append_new(r->results, summary_json(&t));
  if (!status && !r->context.json) summary_print(&t);
  if (!status) summary_warn(&t);
  r->winners += t.winner != NO_ENTRY;
  tuning_close(&t);
  return status;
}

static kw_status tune_all(run_state *r) {
  const device_info *device = &r->context.device;
  r->pool.device = device;
  r->pool.device_index = r->context.device_index;
  fprintf(stderr, "Device %zu: %s (driver %s). Database: %s\n", r->context.device_index,
          device->name, device->driver, r->context.db_path.data);
  interrupts_catch();
  size_t begun = 0;
  kw_status status = KW_OK;
  while (!status && begun < r->agenda.count && !interrupt_count() &&
         (begun == 0 || now() < r->deadline)) {
    status = tune_item(r, begun++);
  }
  pool_shrink(&r->pool, 0);
  if (r->context.json) {
    json_print(json_pack("{so so sb sO}", "device", json_text(device->name), "database",
                         json_text(r->context.db_path.data), "interrupted", interrupt_count() > 0,
                         "results", r->results));
  }
  if (status) return status;
  if (interrupt_count())
    return FAIL(KW_SYSTEM, "interrupted; the results are kept, and the same command resumes");
  if (r->winners < begun)
    return FAIL(KW_TEMPLATE, "no variant passed at %zu of %zu shapes", begun - r->winners, begun);
  if (begun < r->agenda.count) {
    fprintf(stderr, "kwhet: warning: the time ran out with %zu of %zu shapes not begun\n",
            r->agenda.count - begun, r->agenda.count);
  }
  return KW_OK;
}

// Mistakes in the command are found before the database is created.
static kw_status start(run_state *r, const invocation *given) {
  context *c = &r->context;
  TRY(context_open_database(c, given, DB_READ));
  TRY(devices_choose(option_text(given, "--device"), &c->device, &c->device_index));
  TRY(agenda_make(&r->agenda, c, given));
  context_close(c);
  return context_open_database(c, given, DB_WRITE);
}

static kw_status run(const invocation *given) {
  run_state *r = must_alloc(1, sizeof *r);
  workspace space = {.owner = -1};
  r->results = json_array();
  kw_status status = read_options(r, given);
  if (!status) status = workspace_open(&space);
  if (!status) status = start(r, given);
  if (!status) status = tune_all(r);
  json_decref(r->results);
  agenda_free(&r->agenda);
  context_close(&r->context);
  workspace_close(&space);
  free(r);
  return status;
}

static const option options[] = {
    {"--shape", "SHAPE", "such as n=1.2M,taps=58; may repeat (default: the typical shapes)", true},
    {"--time", "TIME", "the most that the whole command may take, such as 90s or 5m", false},
    {"--trials", "N", "the most variants for each shape, stored ones included", false},
    {"--strategy", "NAME", "model (the default), local, random or exhaustive", false},
    {"--seed", "N", "for the search and the data (default: 0)", false},
    {"--timeout", "TIME", "the limit for one run of a variant (default: 10s)", false},
    {"--build-timeout", "TIME", "the limit for one build (default: 60s)", false},
    {"--fresh", NULL, "measure everything anew", false},
    {"--cold", NULL, "flush the caches before each timed call", false},
    {"--jobs", "N", "worker processes (default: one a core, up to 12)", false},
    {0},
};

const command tune_command = {
    "tune", "[KERNEL|FILE]...", "Find and store the fastest correct variants", 0, SIZE_MAX, options,
    run};
