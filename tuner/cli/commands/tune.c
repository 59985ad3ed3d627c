// kwhet tune
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/os/clock.h"
#include "base/os/signals.h"
#include "tuner/cli/check/review.h"
#include "tuner/cli/devices.h"
#include "tuner/cli/given_data.h"
#include "tuner/cli/program/record.h"
#include "tuner/cli/program/tune_program.h"
#include "tuner/cli/table.h"
#include "tuner/cli/tune/problem_list.h"
#include "tuner/cli/tune/progress.h"
#include "tuner/cli/tune/summary.h"
#include "tuner/engine/engine.h"
#include "tuner/formats/json.h"
#include "tuner/formats/t1/t1.h"

enum { MOST_SHARDS = 10000 };

static kw_status read_shard(const char *given, tune_request *request) {
  if (!given) return KW_OK;
  char *slash, *end = NULL;
  const long part = strtol(given, &slash, 10),
             parts = *slash == '/' ? strtol(slash + 1, &end, 10) : 0;
  if (!end || *end || part < 1 || part > parts || parts > MOST_SHARDS) {
    return FAIL(KW_INVALID, "--shard must be I/N, with I from 1 to N and N at most %d, but is '%s'",
                MOST_SHARDS, given);
  }
  request->shard = (size_t)part - 1;
  request->shards = (size_t)parts;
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

static kw_status read_options(tune_request *r, const invocation *given) {
  uint64_t trials = 0, workers = 0;
  worker_settings *settings = &r->settings;
  r->seconds = INFINITY;
  *settings = (worker_settings){.run_limit = USUAL_RUN_SECONDS,
                                .build_limit = USUAL_BUILD_SECONDS,
                                .cold = option_text(given, "--cold") != NULL,
                                .unverified = option_text(given, "--unverified") != NULL};
  TRY(option_seconds(given, "--time", &r->seconds));
  TRY(option_seconds(given, "--timeout", &settings->run_limit));
  TRY(option_seconds(given, "--build-timeout", &settings->build_limit));
  TRY(option_integer(given, "--trials", 1, UINT32_MAX, &trials));
  TRY(option_integer(given, "--jobs", 1, MOST_WORKERS, &workers));
  TRY(option_integer(given, "--seed", 0, UINT64_MAX, &settings->seed));
  if (!trials && isinf(r->seconds)) TRY(read_t1_budget(given, &r->seconds, &trials));
  r->trials = trials;
  r->workers = workers;
  r->fresh = option_text(given, "--fresh") != NULL;
  r->sharing = is_bare(given) && !trials ? SHARE_BY_GAIN : SHARE_EQUALLY;
  TRY(read_shard(option_text(given, "--shard"), r));
  return strategy_named(option_text(given, "--strategy"), &r->strategy);
}

static kw_status exit_status(const tune_results *results, size_t problem_count) {
  if (interrupt_count())
    return FAIL(KW_SYSTEM, "interrupted; the results are kept, and the same command resumes");
  size_t lost = 0;
  for (size_t i = 0; i < results->count; i++) lost += !results->all[i].winner.config;
  if (lost)
    return FAIL(KW_TEMPLATE, "no variant passed at %zu of %zu shapes", lost, results->count);
  if (results->count < problem_count) {
    fprintf(stderr, "kwhet: warning: the time ran out with %zu of %zu shapes not begun\n",
            problem_count - results->count, problem_count);
  }
  return KW_OK;
}

static void print_json(const context *c, const tune_results *results) {
  json_t *list = json_array();
  for (size_t i = 0; i < results->count; i++) {
    if (!results->all[i].is_spare) json_array_append_new(list, summary_json(&results->all[i]));
  }
  json_print(json_pack("{so so sb so}", "device", json_text(c->device.name), "database",
                       json_text(c->db_path.data), "interrupted", interrupt_count() > 0, "results",
                       list));
}

static kw_status tune(tune_request *request, const context *c, bool prints_each) {
  const double started = os_seconds();
  progress_display display = {.request = request, .prints_each = prints_each};
  tune_results results = {0};
  context_fill_request(c, request);
  request->observer = progress_observer(&display);
  fprintf(stderr, "Device %zu: %s (driver %s). Database: %s\n", c->device_index, c->device.name,
          c->device.driver, c->db_path.data);
  interrupts_catch();
  kw_status status = engine_tune(request, &results);
  progress_clear(&display);
  if (c->json) {
    print_json(c, &results);
  } else if (!prints_each) {
    overview_print(&results, request->problem_count, os_seconds() - started);
  }
  if (!status) status = exit_status(&results, request->problem_count);
  arena_free(&results.memory);
  return status;
}

static kw_status review_plain_kernels(const context *c, const invocation *given,
                                      const problem_list *list) {
  const bool is_exact = option_text(given, "--exact") != NULL;
  for (const tune_problem *p = list->problems; p < list->problems + list->count; p++) {
    if (p > list->problems && p->template == p[-1].template) continue;
    if (p->template->files.wants_trees) {
      TRY(review_kernel(c, p, is_exact));
    } else if (is_exact) {
      return FAIL(KW_INVALID, "--exact is for plain kernels, but %s writes its own variants",
                  p->template->name);
    }
  }
  return KW_OK;
}

// Mistakes in the command are found before the database is created. --time counts that work too.
static kw_status prepare_and_tune(const invocation *given, context *c, problem_list *list) {
  tune_request request = {0};
  TRY(read_options(&request, given));
  const double started = os_seconds();
  TRY(devices_prepare_drivers(&c->folder));
  TRY(context_open_database(c, given, DB_READ));
  TRY(devices_choose(option_text(given, "--device"), &c->device, &c->device_index));
  list->seconds = request.seconds;
  TRY(problem_list_make(list, c, given));
  TRY(review_plain_kernels(c, given, list));
  context_close_database(c);
  TRY(context_open_database(c, given, DB_WRITE));
  request.problems = list->problems;
  request.problem_count = list->count;
  request.seconds -= os_seconds() - started;
  return tune(&request, c, !is_bare(given) && !c->json);
}

static kw_status run(context *c, const invocation *given) {
  bool is_program;
  TRY(names_program(c, given, &is_program));
  if (is_program) {
    tune_request request = {0};
    TRY(read_options(&request, given));
    return tune_program(c, given, &request);
  }
  if (option_text(given, "--record-limit") || option_text(given, "--from-source"))
    return FAIL(KW_INVALID, "--record-limit and --from-source are for `tune -- PROGRAM`");
  problem_list list = {0};
  const kw_status status = prepare_and_tune(given, c, &list);
  problem_list_free(&list);
  return status;
}

static const option options[] = {
    {"--shape", "SHAPE",
     "such as n=1.2M,taps=58 or n=1k..1M,taps=58; may repeat (default: the typical shapes)", true},
    {"--shapes-from", "FILE", "the kernels and shapes that KWHET_RECORD noted; may repeat", true},
    INPUT_OPTIONS("the data to time and verify on"),
    {"--time", "TIME", "the most that the whole command may take, such as 90s or 5m", false},
    {"--trials", "N", "the most variants for each shape, stored ones included", false},
    {"--strategy", "NAME", "model (the default), local, random or exhaustive", false},
    {"--seed", "N", "for the search and the data (default: 0)", false},
    {"--timeout", "TIME", "the limit for one run of a variant (default: 10s)", false},
    {"--build-timeout", "TIME", "the limit for one build (default: 60s)", false},
    {"--fresh", NULL, "measure everything anew", false},
    {"--cold", NULL, "flush the caches before each timed call", false},
    {"--exact", NULL,
     "only variants of a plain kernel that keep each work-item's order of operations", false},
    {"--unverified", NULL, "only time the variants; no application gets such a winner", false},
    {"--jobs", "N", "worker processes (default: one a core, up to 12)", false},
    {"--shard", "I/N", "search only part I of N, for `kwhet db import` to merge", false},
    RECORD_LIMIT_OPTION,
    FROM_SOURCE_OPTION,
    {0},
};

const command tune_command = {
    "tune",
    "[KERNEL|FILE]...",
    "Find and store the fastest correct variants; after `--`, of a program's kernels",
    0,
    SIZE_MAX,
    options,
    run};
