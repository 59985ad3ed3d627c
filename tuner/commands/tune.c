// kwhet tune
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tuner/cli/format.h"
#include "tuner/support/devices.h"
#include "tuner/support/system.h"
#include "tuner/t1/t1.h"
#include "tuner/tune/campaign.h"
#include "tuner/tune/interrupt.h"
#include "tuner/tune/overview.h"
#include "tuner/tune/workspace.h"

enum { MOST_SHARDS = 10000 };

// What `kwhet tune` with no kernel and no budget aims to take at most. A CPU does not compile while
// it is being timed, and so needs longer.
static const double bare_cpu_seconds = 720, bare_gpu_seconds = 240;

static kw_status read_shard(const char *given, tuning_options *options) {
  if (!given) return KW_OK;
  char *slash, *end = NULL;
  const long part = strtol(given, &slash, 10),
             parts = *slash == '/' ? strtol(slash + 1, &end, 10) : 0;
  if (!end || *end || part < 1 || part > parts || parts > MOST_SHARDS) {
    return FAIL(KW_INVALID, "--shard must be I/N, with I from 1 to N and N at most %d, but is '%s'",
                MOST_SHARDS, given);
  }
  options->shard = (size_t)part - 1;
  options->shards = (size_t)parts;
  return KW_OK;
}

static kw_status read_t1_budget(const invocation *given, double *seconds, uint64_t *trials) {
  if (given->operand_count != 1 || !t1_is_path(given->operands[0])) return KW_OK;
  t1_problem *problem;
  kw_status status = t1_open(given->operands[0], &problem);
  if (!status) status = t1_budget(problem, seconds, trials);
  t1_close(problem);
  return status;
}

static bool is_bare(const invocation *given) {
  return !given->operand_count && !option_text(given, "--shapes-from");
}

static kw_status read_options(campaign *c, const invocation *given) {
  uint64_t trials = 0, workers = 0;
  double seconds = INFINITY;
  c->pool =
      (pool){.run_limit = 10, .build_limit = 60, .cold = option_text(given, "--cold") != NULL};
  TRY(option_seconds(given, "--time", &seconds));
  TRY(option_seconds(given, "--timeout", &c->pool.run_limit));
  TRY(option_seconds(given, "--build-timeout", &c->pool.build_limit));
  TRY(option_integer(given, "--trials", 1, UINT32_MAX, &trials));
  TRY(option_integer(given, "--jobs", 1, MOST_WORKERS, &workers));
  TRY(option_integer(given, "--seed", 0, UINT64_MAX, &c->pool.seed));
  if (!trials && isinf(seconds)) TRY(read_t1_budget(given, &seconds, &trials));
  c->options = (tuning_options){.trials = trials,
                                .workers = workers,
                                .may_settle = !trials && isinf(seconds),
                                .fresh = option_text(given, "--fresh") != NULL};
  c->weighs = is_bare(given) && !trials;
  c->begins_all = isinf(seconds);
  c->prints_each = !is_bare(given) && !option_text(given, "--json");
  c->deadline = now() + seconds;
  TRY(read_shard(option_text(given, "--shard"), &c->options));
  return strategy_named(option_text(given, "--strategy"), &c->options.strategy);
}

static kw_status judge(const campaign *c) {
  if (interrupt_count())
    return FAIL(KW_SYSTEM, "interrupted; the results are kept, and the same command resumes");
  const size_t begun = json_array_size(c->results);
  size_t lost = 0;
  for (size_t i = 0; i < begun; i++)
    lost += json_number_at(json_array_get(c->results, i), "ms") <= 0;
  if (lost) return FAIL(KW_TEMPLATE, "no variant passed at %zu of %zu shapes", lost, begun);
  if (begun < c->agenda.count) {
    fprintf(stderr, "kwhet: warning: the time ran out with %zu of %zu shapes not begun\n",
            c->agenda.count - begun, c->agenda.count);
  }
  return KW_OK;
}

static kw_status tune_all(campaign *c, const context *where) {
  const device_info *device = &where->device;
  const double started = now();
  c->database = where->database;
  c->pool.device = device;
  c->pool.device_index = where->device_index;
  c->results = json_array();
  if (c->weighs && isinf(c->deadline))
    c->deadline = started + (device->is_cpu ? bare_cpu_seconds : bare_gpu_seconds);
  fprintf(stderr, "Device %zu: %s (driver %s). Database: %s\n", where->device_index, device->name,
          device->driver, where->db_path.data);
  interrupts_catch();
  const kw_status status = campaign_run(c);
  if (where->json) {
    json_print(json_pack("{so so sb sO}", "device", json_text(device->name), "database",
                         json_text(where->db_path.data), "interrupted", interrupt_count() > 0,
                         "results", c->results));
  } else if (!c->prints_each) {
    overview_print(c->results, c->agenda.count, now() - started);
  }
  return status ? status : judge(c);
}

// Mistakes in the command are found before the database is created.
static kw_status start(campaign *c, context *where, const invocation *given) {
  TRY(context_open_database(where, given, DB_READ));
  TRY(devices_choose(option_text(given, "--device"), &where->device, &where->device_index));
  TRY(agenda_make(&c->agenda, where, given));
  context_close(where);
  return context_open_database(where, given, DB_WRITE);
}

static kw_status run(const invocation *given) {
  campaign *c = must_alloc(1, sizeof *c);
  context where = {0};
  workspace space = {.owner = -1};
  kw_status status = read_options(c, given);
  if (!status) status = workspace_open(&space);
  if (!status) status = start(c, &where, given);
  if (!status) status = tune_all(c, &where);
  json_decref(c->results);
  agenda_free(&c->agenda);
  context_close(&where);
  workspace_close(&space);
  free(c);
  return status;
}

static const option options[] = {
    {"--shape", "SHAPE", "such as n=1.2M,taps=58; may repeat (default: the typical shapes)", true},
    {"--shapes-from", "FILE", "the kernels and shapes that KWHET_RECORD noted; may repeat", true},
    INPUT_OPTIONS("the data to time on"),
    {"--time", "TIME", "the most that the whole command may take, such as 90s or 5m", false},
    {"--trials", "N", "the most variants for each shape, stored ones included", false},
    {"--strategy", "NAME", "model (the default), local, random or exhaustive", false},
    {"--seed", "N", "for the search and the data (default: 0)", false},
    {"--timeout", "TIME", "the limit for one run of a variant (default: 10s)", false},
    {"--build-timeout", "TIME", "the limit for one build (default: 60s)", false},
    {"--fresh", NULL, "measure everything anew", false},
    {"--cold", NULL, "flush the caches before each timed call", false},
    {"--jobs", "N", "worker processes (default: one a core, up to 12)", false},
    {"--shard", "I/N", "search only part I of N, for `kwhet db import` to merge", false},
    {0},
};

const command tune_command = {
    "tune", "[KERNEL|FILE]...", "Find and store the fastest correct variants", 0, SIZE_MAX, options,
    run};
