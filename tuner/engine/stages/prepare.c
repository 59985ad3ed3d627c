#include "tuner/engine/stages/prepare.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "generator/place.h"
#include "generator/template_space.h"

// The search starts from this many stored winners, and as many presets.
enum { MOST_BORROWED = 6 };
// Distances between shapes are in doublings of a size. Another choice, such as another type, is
// further than any size, and another driver only breaks ties.
static const double other_choice = 100, other_device = 4, other_driver = 0.01;

static const char *config_of(prepared_problem *p, const point *at) {
  text config = {0};
  space_config(&p->space, at, &config);
  return must_keep_text(&p->memory, &config);
}

kw_status prepared_find(prepared_problem *p, const char *config, point *at, const char **complete) {
  point found;
  bool is_valid;
  *complete = NULL;
  const kw_status status = template_space_point(&p->space, config, &found);
  if (status) return status == KW_INVALID ? KW_OK : status;
  TRY(space_contains(&p->space, &found, &is_valid));
  if (is_valid) *complete = config_of(p, &found);
  if (at) *at = found;
  return KW_OK;
}

// A stored trial counts if its configuration still generates the variant that was measured.
static kw_status recall_trials(prepared_problem *p, trial_log *log) {
  p->recalled = must_alloc_in(&p->memory, log->earlier_count, sizeof *p->recalled);
  for (size_t i = 0; i < log->earlier_count; i++) {
    logged_point next = {.entry = NO_ENTRY};
    const char *config;
    TRY(prepared_find(p, log->earlier[i].config, &next.at, &config));
    if (config) TRY(trial_log_recall(log, config, &next.entry));
    if (next.entry != NO_ENTRY) p->recalled[p->recalled_count++] = next;
  }
  return KW_OK;
}

kw_status prepare_problem(trial_log *log, prepared_problem *out) {
  point standard;
  TRY(template_space_create(log->problem->template, log->key.shape, &out->space));
  TRY(template_space_default(&out->space, &standard));
  out->baselines.default_config = config_of(out, &standard);
  TRY(recall_trials(out, log));
  const db_filter filter = {.kernel = log->key.kernel};
  TRY(db_winners(log->request->database, &filter, &out->memory, &out->winners, &out->winner_count));
  for (size_t i = 0; i < out->winner_count; i++) {
    if (db_problem_order(&out->winners[i].problem, &log->key) != 0) continue;
    out->baselines.previous = &out->winners[i];
    return prepared_find(out, out->winners[i].config, NULL, &out->baselines.previous_config);
  }
  const char *incumbent = log->request->incumbent;
  return incumbent ? prepared_find(out, incumbent, NULL, &out->baselines.previous_config) : KW_OK;
}

void prepared_free(prepared_problem *p) {
  space_free(&p->space);
  arena_free(&p->memory);
}

static kw_status hint(prepared_problem *p, search *s, const char *config, bool always) {
  point at;
  TRY(prepared_find(p, config, &at, &config));
  if (config) search_hint(s, &at, always);
  return KW_OK;
}

static double distance_to(const trial_log *log, const gen_place *here, const db_problem *other,
                          arena *memory) {
  const gen_place there = gen_place_of(log->problem->template, other->shape, memory);
  if (other->builtin != log->key.builtin || !there.sizes) return INFINITY;
  return fmin(gen_distance(here, &there), other_choice) +
         (strcmp(other->device_id, log->key.device_id) ? other_device : 0) +
         (strcmp(other->driver, log->key.driver) ? other_driver : 0);
}

static kw_status hint_nearest(prepared_problem *p, const trial_log *log, search *s,
                              const db_winner *winners, size_t count) {
  const gen_place here = gen_place_of(log->problem->template, log->key.shape, &p->memory);
  double *distances = must_alloc_in(&p->memory, count, sizeof *distances);
  for (size_t i = 0; i < count; i++)
    distances[i] = distance_to(log, &here, &winners[i].problem, &p->memory);
  for (size_t taken = 0; taken < MOST_BORROWED && taken < count; taken++) {
    size_t nearest = 0;
    for (size_t i = 1; i < count; i++) nearest = distances[i] < distances[nearest] ? i : nearest;
    if (!isfinite(distances[nearest])) break;
    TRY(hint(p, s, winners[nearest].config, &winners[nearest] == p->baselines.previous));
    distances[nearest] = INFINITY;
  }
  return KW_OK;
}

// Presets are only hints, so it is no failure if they cannot be read.
static kw_status hint_presets(prepared_problem *p, const trial_log *log, search *s) {
  db_winner *presets;
  size_t count;
  if (db_presets(log->key.kernel, log->key.device_id, &p->memory, &presets, &count)) return KW_OK;
  return hint_nearest(p, log, s, presets, count);
}

// Of the configurations whose variants an edit has changed, the one that was fastest before it.
static kw_status hint_edited(prepared_problem *p, const trial_log *log, search *s) {
  const db_trial *best = NULL;
  for (size_t i = 0; i < log->earlier_count; i++) {
    const db_trial *trial = &log->earlier[i];
    point at;
    const char *config = NULL;
    if (trial->ms > 0 && (!best || trial->ms < best->ms))
      TRY(prepared_find(p, trial->config, &at, &config));
    if (config && !search_tried(s, &at)) best = trial;
  }
  return best ? hint(p, s, best->config, false) : KW_OK;
}

// Every strategy tries a plain kernel as it is written, so that no winner is slower than that.
static kw_status hint_algorithms(prepared_problem *p, search *s) {
  for (size_t i = 0; p->space.branch_count > 1 && i < p->space.branch_count; i++) {
    text config = {0};
    const char *name = p->space.params[0].texts[i];
    text_printf(&config, "{\"algorithm\":%s}", name);
    TRY(hint(p, s, must_keep_text(&p->memory, &config), !strcmp(name, "\"written\"")));
  }
  return KW_OK;
}

kw_status prepare_search(prepared_problem *p, const trial_log *log, search *s) {
  for (const logged_point *r = p->recalled; r < p->recalled + p->recalled_count; r++)
    search_tell(s, &r->at, log->entries[r->entry].time.ms);
  TRY(hint(p, s, p->baselines.default_config, true));
  TRY(hint_nearest(p, log, s, p->winners, p->winner_count));
  TRY(hint_presets(p, log, s));
  TRY(hint_edited(p, log, s));
  return hint_algorithms(p, s);
}
