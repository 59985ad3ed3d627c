// Choosing a plan's variant: each candidate in turn, then the default; and saying why.
#include <string.h>

#include "runtime/catalog.h"
#include "runtime/handle.h"
#include "runtime/ranking.h"

typedef struct {
  kwhet_plan *plan;
  ranking ranking;
  db_problem key;
  bool refuses_edited;
  text remarks;  // why a better candidate, or a stored binary, was not used
  arena memory;
} choice;

// Puts the variant's stored binary in the cache, if there is one that the driver takes.
static kw_status preload(choice *c, const db_problem *tuned) {
  kwhet *k = c->plan->handle;
  const gen_variant *v = &c->plan->variant;
  if (!k->database || program_cache_origin(&k->programs, v->program_hash)) return KW_OK;
  const hash_name program = hash_to_name(v->program_hash);
  db_binary binary = {.target = k->device.target.hex, .program = program.hex};
  kw_status status = db_find_binary(k->database, tuned, &c->memory, &binary);
  if (!status && binary.size)
    status = program_cache_binary(&k->programs, v, binary.bytes, binary.size);
  if (status == KW_MEMORY) return status;
  if (status) text_printf(&c->remarks, "; it was built from source, since %s", error_text());
  return KW_OK;
}

static kw_status build(choice *c, const db_problem *tuned) {
  kwhet_plan *plan = c->plan;
  kwhet *k = plan->handle;
  launcher_parts parts = {.problem = &plan->problem,
                          .variant = &plan->variant,
                          .device = &k->device,
                          .context = k->programs.context};
  plan->variant_name = hash_to_name(plan->variant.hash);
  plan->built_from = "nothing";
  if (plan->variant.launch_count) {
    TRY(preload(c, tuned));
    TRY(program_cache_variant(&k->programs, &plan->variant, &parts.program));
    plan->built_from = program_cache_origin(&k->programs, plan->variant.program_hash);
  }
  return launcher_create(&parts, &plan->launcher);
}

// A winner is ruled out by any trial without a time, unless that was a build timeout. The default
// is the last resort, so only a wrong answer or a crash rules it out.
static bool rules_out(const db_trial *trial, bool is_default) {
  return is_default ? trial_wrong_or_crashed(trial->status)
                    : trial->ms == 0 && trial->build_limit == 0;
}

static kw_status refuse_for(const db_trial *trial) {
  return FAIL(KW_TEMPLATE, "its trial at %s was %s: %s", trial->problem.shape,
              trial_status_names[trial->status], trial->detail);
}

// Fails if the variant's latest trial at this shape rules it out. Database errors are ignored.
static kw_status check_record(choice *c, bool is_default) {
  const hash_name name = hash_to_name(c->plan->variant.hash);
  db *d = c->ranking.database;
  db_trial *trial = NULL;
  if (d && db_last_trial(d, &c->key, name.hex, &c->memory, &trial) == KW_MEMORY) return KW_MEMORY;
  return trial && rules_out(trial, is_default) ? refuse_for(trial) : KW_OK;
}

static void explain(kwhet_plan *plan, const candidate *chosen, const candidate *outdone) {
  const db_winner *w = chosen->winner;
  const bool exact = chosen->distance == 0;
  text *why = &plan->why;
  if (chosen->kind == CANDIDATE_PRESET) {
    plan->origin = "preset";
    text_printf(why, "shipped with kwhet for this device model, and tuned with driver %s",
                w->problem.driver);
  } else if (chosen->kind == CANDIDATE_OTHER_DRIVER) {
    plan->origin = "stale";
    text_printf(why, "tuned on this device model with another driver, %s,", w->problem.driver);
  } else {
    plan->origin = chosen->kind == CANDIDATE_EDITED ? "stale" : exact ? "tuned" : "nearest";
    text_add(why, "tuned on this device and driver");
  }
  text_printf(why, " at %s%s, on %s",
              exact     ? "this shape"
              : outdone ? ""
                        : "the nearest usable shape, ",
              exact ? "" : w->problem.shape, w->tuned_at);
  if (chosen->kind == CANDIDATE_EDITED) text_add(why, ", but the template has changed since");
  if (outdone) {
    text_printf(why, "; at the shapes around this one, it measured faster than the winner at %s",
                outdone->winner->problem.shape);
  }
}

// A configuration that was wrong or crashed at any size is refused, unless it is the current winner
// of this very shape, and so was verified here. Without a basis, that holds only until an edit.
static kw_status try_candidate(choice *c, candidate *next) {
  const ranking *r = &c->ranking;
  const db_winner *w = next->winner;
  const bool is_of_edition = !strcmp(w->edition, r->template->edition.hex);
  if (c->refuses_edited &&
      (next->kind == CANDIDATE_EDITED || (next->kind == CANDIDATE_OTHER_DRIVER && !is_of_edition)))
    return FAIL(KW_TEMPLATE, "it was not verified with the file as it is now");
  if (next->kind != CANDIDATE_CURRENT || next->distance > 0 || !(is_of_edition || *w->basis)) {
    TRY(candidate_load_trials(r->list, next, r->database, r->template, &c->key));
    const db_trial *failed = next->failed_trial;
    const bool is_exact = next->kind == CANDIDATE_CURRENT && next->distance == 0;
    if (failed && !(is_exact && !strcmp(failed->edition, w->edition))) return refuse_for(failed);
  }
  TRY(gen_variant_create(r->template, c->key.shape, next->winner->config, &c->plan->variant));
  TRY(check_record(c, false));
  return build(c, &next->winner->problem);
}

static kw_status try_default(choice *c) {
  kwhet_plan *plan = c->plan;
  const bool had_none = c->remarks.length == 0;
  TRY(gen_variant_default(c->ranking.template, c->key.shape, &plan->variant));
  const kw_status record = check_record(c, true);
  if (record) {
    return FAIL(record, "there is no usable variant of %s at %s: the default is %s, and %s",
                c->key.kernel, c->key.shape, plan->variant.config, error_text());
  }
  TRY(build(c, &c->key));
  plan->origin = "default";
  text_add(&plan->why, "the template's default");
  if (had_none) {
    text_printf(&plan->why, ", since %s has no winner for this device model, kernel and choices",
                text_string(&plan->handle->db_path));
  }
  return KW_OK;
}

static kw_status choose(choice *c) {
  const kwhet *k = c->plan->handle;
  const ranking *r = &c->ranking;
  TRY(candidates_load(r->list, r->database, r->template, &c->key, &k->device));
  if (!k->database) text_printf(&c->remarks, "; %s", text_string(&k->db_trouble));
  if (r->list->trouble) text_printf(&c->remarks, "; %s", r->list->trouble);
  TRY(ranking_start(r));
  for (bool first = true;; first = false) {
    candidate *next;
    const candidate *outdone;
    TRY(ranking_next(r, &next, &outdone));
    if (!next) return try_default(c);
    const kw_status status = try_candidate(c, next);
    if (!status) explain(c->plan, next, outdone);
    if (status == KW_OK || status == KW_MEMORY) return status;
    gen_variant_free(&c->plan->variant);
    next->passed_over = true;
    if (first) {
      text_printf(&c->remarks, "; the winner at %s was passed over: %s",
                  next->winner->problem.shape, error_text());
    }
  }
}

kw_status plan_choose(kwhet_plan *plan, loaded_kernel *kernel) {
  kwhet *k = plan->handle;
  choice c = {.plan = plan, .key = catalog_key(&kernel->template, &plan->problem, &k->device)};
  c.refuses_edited = kernel->is_adopted;
  c.ranking = (ranking){&kernel->candidates, k->database, &kernel->template, &c.key};
  kw_status status = choose(&c);
  text_add(&plan->why, text_string(&c.remarks));
  if (!status && (plan->why.failed || c.remarks.failed)) status = FAIL_MEMORY();
  text_free(&c.remarks);
  arena_free(&c.memory);
  return status;
}
