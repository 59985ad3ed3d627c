// kwhet db prune
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/hash_index.h"
#include "base/memory.h"
#include "base/os/clock.h"
#include "tuner/cli/context.h"
#include "tuner/cli/devices.h"
#include "tuner/cli/results.h"
#include "tuner/cli/staleness.h"
#include "tuner/cli/table.h"
#include "tuner/formats/json.h"

typedef struct {
  const char *device;  // the only model to look at, or NULL
  timestamp cutoff;
  staleness_checker *checker;
  hash_index kept_configs;  // those of the winners that stay
  db_winner *winners;       // to drop
  staleness *reasons;
  int64_t *trials;
  size_t winner_count, trial_count, stale_trials;
  arena memory;
} pruning;

static uint64_t config_key(const db_problem *p, const char *config) {
  return hash_string(hash_string(hash_string(hash_string(0, p->kernel), p->device_id), p->driver),
                     config);
}

// Old trials are kept if plans use them: those of winners at any shape, wrong answers and crashes.
static kw_status check_trial(void *context, const db_trial *trial) {
  pruning *p = context;
  const bool stale = staleness_of(p->checker, &trial->problem, trial->config, trial->variant,
                                  trial->edition) != NOT_STALE;
  const bool needed = trial_wrong_or_crashed(trial->status) ||
                      index_get(&p->kept_configs, config_key(&trial->problem, trial->config), NULL);
  if (stale || (!needed && strcmp(trial->tuned_at, p->cutoff.text) <= 0))
    APPEND(p->trials, p->trial_count, trial->id);
  p->stale_trials += stale;
  return KW_OK;
}

static kw_status find_prunable(pruning *p, db *d) {
  const db_filter filter = {.device_id = p->device};
  size_t count;
  p->checker = staleness_open(d, NULL);
  TRY(db_winners(d, &filter, &p->memory, &p->winners, &count));
  p->reasons = must_alloc_in(&p->memory, count, sizeof *p->reasons);
  for (const db_winner *w = p->winners; w < p->winners + count; w++) {
    const staleness reason = staleness_of_winner(p->checker, w);
    if (reason == NOT_STALE) {
      index_put(&p->kept_configs, config_key(&w->problem, w->config), 0);
    } else {
      p->reasons[p->winner_count] = reason;
      p->winners[p->winner_count++] = *w;
    }
  }
  return db_each_trial(d, &filter, check_trial, p);
}

static void print_json(const pruning *p, const context *c, bool dry) {
  json_t *winners = json_array();
  for (size_t i = 0; i < p->winner_count; i++) {
    json_t *winner = json_winner(&p->winners[i]);
    json_object_del(winner, "trials");
    json_object_del(winner, "failed");
    json_object_set_new(winner, "reason", json_string(staleness_reasons[p->reasons[i]]));
    json_array_append_new(winners, winner);
  }
  json_print(json_pack("{so sb so sI sI}", "database", json_text(c->db_path.data), "dry_run", dry,
                       "stale_winners", winners, "stale_trials", (json_int_t)p->stale_trials,
                       "old_trials", (json_int_t)(p->trial_count - p->stale_trials)));
}

static void print_text(const pruning *p, bool dry) {
  table t = {.alignment = "lllll"};
  printf("%s %zu old trials, %zu stale trials and %zu stale winners.\n",
         dry ? "Would drop" : "Dropped", p->trial_count - p->stale_trials, p->stale_trials,
         p->winner_count);
  for (size_t i = 0; i < p->winner_count; i++) {
    const db_problem *problem = &p->winners[i].problem;
    TABLE_ROW(&t, problem->kernel, problem->shape, problem->device, problem->driver,
              staleness_reasons[p->reasons[i]]);
  }
  table_print(&t, "  ");
}

static kw_status read_cutoff(pruning *p, const invocation *given) {
  double seconds = 90 * 86400.0;
  TRY(option_duration(given, "--older-than", true, &seconds));
  p->cutoff = os_timestamp((time_t)fmax(0, (double)time(NULL) - seconds));
  return KW_OK;
}

// Checking can take long, so it reads a snapshot. A trial that is measured again meanwhile gets a
// new id, and so is not dropped.
static kw_status prune(pruning *p, context *c, const invocation *given) {
  const bool dry = option_text(given, "--dry-run") != NULL;
  const char *device = option_text(given, "--device");
  TRY(read_cutoff(p, given));
  TRY(context_need_database(c, given));
  if (device) TRY(devices_choose(device, &c->device, &c->device_index));
  if (device) p->device = c->device.id.hex;
  TRY(context_take_snapshot(c));
  TRY(find_prunable(p, c->database));
  if (!dry) {
    context_close_database(c);
    TRY(context_open_database(c, given, DB_WRITE));
    TRY(db_prune(c->database, p->trials, p->trial_count, p->winners, p->winner_count));
  }
  if (c->json) print_json(p, c, dry);
  if (!c->json) print_text(p, dry);
  return KW_OK;
}

static kw_status run(context *c, const invocation *given) {
  pruning p = {0};
  const kw_status status = prune(&p, c, given);
  staleness_close(p.checker);
  index_free(&p.kept_configs);
  free(p.trials);
  arena_free(&p.memory);
  return status;
}

static const option options[] = {
    {"--older-than", "TIME", "the age from which a trial is old, such as 30d or 0 (default: 90d)",
     false},
    {"--dry-run", NULL, "only tell what would go", false},
    {0},
};

const command db_prune_command = {"db prune", "", "Drop old trials and stale results", 0, 0,
                                  options,    run};
