// Choosing a plan's variant: the winners at the nearest shapes in turn, then the default.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/catalog.h"
#include "runtime/handle.h"

typedef struct {
  const db_winner *winner;
  double distance;
} candidate;

typedef struct {
  kwhet_plan *plan;
  gen_template *template;
  db *database;
  db_problem key;
  text obstacle;  // what kept the best candidate from being used
  arena memory;
} choice;

static int nearer_first(const void *a, const void *b) {
  const candidate *x = a, *y = b;
  if (x->distance != y->distance) return x->distance < y->distance ? -1 : 1;
  return strcmp(x->winner->problem.shape, y->winner->problem.shape);
}

static kw_status list_candidates(choice *c, candidate **out, size_t *count) {
  const db_winner_filter filter = {c->key.kernel, c->key.device_id, c->key.driver, false};
  db_winner *winners;
  size_t winner_count;
  TRY(handle_database(c->plan->handle, &c->database));
  TRY(db_winners(c->database, &filter, &c->memory, &winners, &winner_count));
  candidate *list = *out = arena_alloc(&c->memory, winner_count, sizeof *list);
  if (!list) return FAIL_MEMORY();
  for (const db_winner *w = winners; w < winners + winner_count; w++) {
    double distance = INFINITY;
    if (w->problem.builtin != c->key.builtin) continue;
    if (gen_shape_distance(c->template, c->key.shape, w->problem.shape, &distance) == KW_MEMORY) {
      return KW_MEMORY;
    }
    if (isfinite(distance)) list[(*count)++] = (candidate){w, distance};
  }
  qsort(list, *count, sizeof *list, nearer_first);
  return KW_OK;
}

static kw_status build(kwhet_plan *plan) {
  kwhet *k = plan->handle;
  launcher_parts parts = {.problem = &plan->problem,
                          .variant = &plan->variant,
                          .device = &k->device,
                          .context = k->programs.context};
  plan->variant_name = hash_to_name(plan->variant.hash);
  if (plan->variant.launch_count) {
    TRY(program_cache_variant(&k->programs, &plan->variant, &parts.program));
  }
  return launcher_create(&parts, &plan->launcher);
}

// A winner is passed over for any failure but a slow build, and also if it was cut off unverified.
// The default is the last resort, and only what is certain counts against it.
static bool rules_out(const db_trial *trial, bool is_default) {
  if (is_default) return trial->status == TRIAL_WRONG || trial->status == TRIAL_CRASH;
  return trial->ms == 0 && trial->build_limit == 0;
}

// A database that has become unreadable knows of no failures.
static kw_status check_record(choice *c, bool is_default) {
  const hash_name name = hash_to_name(c->plan->variant.hash);
  db_trial *trial = NULL;
  if (c->database &&
      db_last_trial(c->database, &c->key, name.hex, &c->memory, &trial) == KW_MEMORY) {
    return KW_MEMORY;
  }
  if (!trial || !rules_out(trial, is_default)) return KW_OK;
  return FAIL(KW_TEMPLATE, "its trial at this shape was %s: %s", trial_status_names[trial->status],
              trial->detail);
}

// Generates the winner at its own shape, which shows whether the template still means the same.
static kw_status regenerate(choice *c, const db_winner *w) {
  gen_variant *variant = &c->plan->variant;
  TRY(gen_variant_create(c->template, w->problem.shape, w->config, variant));
  const hash_name name = hash_to_name(variant->hash);
  if (!strcmp(name.hex, w->variant)) return KW_OK;
  return FAIL(KW_TEMPLATE, "the template has changed since it was tuned");
}

static kw_status try_winner(choice *c, const db_winner *w) {
  kwhet_plan *plan = c->plan;
  const bool exact = !strcmp(w->problem.shape, c->key.shape);
  TRY(regenerate(c, w));
  if (!exact) {
    gen_variant_free(&plan->variant);
    TRY(gen_variant_create(c->template, c->key.shape, w->config, &plan->variant));
  }
  TRY(check_record(c, false));
  TRY(build(plan));
  plan->origin = exact ? "tuned" : "nearest";
  text_printf(&plan->why, "tuned on this device and driver at %s%s, on %s",
              exact ? "this shape" : "the nearest usable shape, ", exact ? "" : w->problem.shape,
              w->tuned_at);
  return KW_OK;
}

static kw_status try_default(choice *c) {
  kwhet_plan *plan = c->plan;
  TRY(gen_variant_default(c->template, c->key.shape, &plan->variant));
  const kw_status record = check_record(c, true);
  if (record) {
    return FAIL(record, "there is no usable variant of %s at %s: the default is %s, and %s",
                c->key.kernel, c->key.shape, plan->variant.config, error_text());
  }
  TRY(build(plan));
  plan->origin = "default";
  text_add(&plan->why, "the template's default");
  if (!c->obstacle.length) {
    text_printf(&plan->why, ", since %s has no winner for this device, driver, kernel and choices",
                text_string(&plan->handle->db_path));
  }
  return KW_OK;
}

static kw_status choose(choice *c) {
  candidate *candidates = NULL;
  size_t count = 0;
  kw_status status = list_candidates(c, &candidates, &count);
  if (status == KW_MEMORY) return status;
  if (status) {
    text_add(&c->obstacle, error_text());
    c->database = NULL;
  }
  for (size_t i = 0; i < count; i++) {
    const db_winner *w = candidates[i].winner;
    status = try_winner(c, w);
    if (status == KW_OK || status == KW_MEMORY) return status;
    gen_variant_free(&c->plan->variant);
    if (i == 0) {
      text_printf(&c->obstacle, "the winner at %s was passed over: %s", w->problem.shape,
                  error_text());
    }
  }
  return try_default(c);
}

kw_status plan_choose(kwhet_plan *plan, gen_template *t) {
  choice c = {
      .plan = plan, .template = t, .key = catalog_key(t, &plan->problem, &plan->handle->device)};
  kw_status status = choose(&c);
  if (c.obstacle.length) text_printf(&plan->why, "; %s", c.obstacle.data);
  if (!status && plan->why.failed) status = FAIL_MEMORY();
  text_free(&c.obstacle);
  arena_free(&c.memory);
  return status;
}
