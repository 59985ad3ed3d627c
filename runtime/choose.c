// Choosing a plan's variant: the candidates in turn, with the default among them.
#include <string.h>

#include "runtime/catalog.h"
#include "runtime/explain.h"
#include "runtime/handle.h"
#include "runtime/ranking.h"

typedef struct {
  const kwhet_plan *plan;
  selection *selection;
  ranking ranking;
  db_problem key;
  bool refuses_edited;
  bool has_refused_present;  // the variant that the plan has, if it is being refreshed
  text remarks;              // why a better candidate, or a stored binary, was not used
  arena memory;
} choice;

// Puts the variant's stored binary in the cache, if there is one that the driver takes.
static kw_status preload(choice *c, const gen_variant *v, const db_problem *tuned) {
  kwhet *k = c->plan->handle;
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

static kw_status build_launcher(choice *c, const gen_variant *v, const db_problem *tuned,
                                launcher **out) {
  kwhet *k = c->plan->handle;
  launcher_parts parts = {.problem = &c->plan->problem,
                          .variant = v,
                          .device = &k->device,
                          .context = k->programs.context};
  if (v->launch_count) {
    TRY(preload(c, v, tuned));
    TRY(program_cache_variant(&k->programs, v, &parts.program));
  }
  return launcher_create(&parts, out);
}

// A failure here costs only the unaligned calls. `winner` is NULL for the default.
static kw_status build_unaligned(choice *c, candidate *winner, const db_problem *tuned) {
  selection *s = c->selection;
  const ranking *r = &c->ranking;
  gen_variant *v = &s->unaligned.variant;
  if (winner && winner->kind == CANDIDATE_CURRENT && !winner->has_recalled_unaligned &&
      r->database) {
    winner->has_recalled_unaligned = true;
    TRY(winner_recall_source(winner->winner, true, r->database, r->template));
  }
  kw_status status = gen_variant_unaligned(r->template, c->key.shape, s->variant.config, v);
  if (!status && (v->hash != s->variant.hash || !s->variant.takes_offsets))
    status = build_launcher(c, v, tuned, &s->unaligned.launcher);
  if (status == KW_OK || status == KW_MEMORY) return status;
  text_add(&s->unaligned.trouble, error_text());
  return s->unaligned.trouble.failed ? FAIL_MEMORY() : KW_OK;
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
static kw_status check_record(choice *c, const gen_variant *v, bool is_default) {
  const hash_name name = hash_to_name(v->hash);
  db *d = c->ranking.database;
  db_trial *trial = NULL;
  if (d && db_last_trial(d, &c->key, name.hex, &c->memory, &trial) == KW_MEMORY) return KW_MEMORY;
  return trial && rules_out(trial, is_default) ? refuse_for(trial) : KW_OK;
}

// A plan keeps a verified winner whose row has gone, as when the database is removed, unless that
// is because it has failed since.
static bool is_no_better(choice *c) {
  const selection *old = c->plan->chosen, *s = c->selection;
  if (!old) return false;
  if (!strcmp(old->origin, s->origin))
    return old->variant.hash == s->variant.hash && old->is_final >= s->is_final;
  return !strcmp(old->origin, "tuned") && !c->has_refused_present &&
         !check_record(c, &old->variant, true);
}

static kw_status build(choice *c, candidate *winner) {
  selection *s = c->selection;
  const gen_variant *v = &s->variant;
  const db_problem *tuned = winner ? &winner->winner->problem : &c->key;
  if (is_no_better(c)) return KW_OK;
  TRY(build_launcher(c, v, tuned, &s->launcher));
  s->variant_name = hash_to_name(v->hash);
  s->built_from = v->launch_count
                      ? program_cache_origin(&c->plan->handle->programs, v->program_hash)
                      : "nothing";
  return v->may_need_alignment ? build_unaligned(c, winner, tuned) : KW_OK;
}

// Undoes a choice that has failed.
static void take_back(selection *s) {
  gen_variant_free(&s->variant);
  text_free(&s->why);
}

// A configuration that was wrong or crashed at any size is refused, unless it is the current winner
// of this very shape, and so was verified here. Without a basis, that holds only until an edit. A
// failure on the user's data shows that generated data misses the fault, so it counts everywhere.
static kw_status try_candidate(choice *c, candidate *next) {
  const ranking *r = &c->ranking;
  const db_winner *w = next->winner;
  const bool is_of_edition = !strcmp(w->edition, r->template->edition.hex);
  if (c->refuses_edited &&
      (next->kind == CANDIDATE_EDITED || (next->kind == CANDIDATE_OTHER_DRIVER && !is_of_edition)))
    return FAIL(KW_TEMPLATE, "it was not verified with the file as it is now");
  const bool is_exact = next->kind == CANDIDATE_CURRENT && !strcmp(w->problem.shape, c->key.shape);
  TRY(candidate_load_trials(r->list, next, r->database, r->template, &c->key));
  const db_trial *failed = next->failed_trial;
  const bool is_vouched_for = failed && is_exact && !is_on_given_data(failed) &&
                              (is_of_edition || *w->basis || !strcmp(failed->edition, w->edition));
  if (failed && !is_vouched_for) {
    const selection *present = c->plan->chosen;
    c->has_refused_present |= present && !strcmp(present->variant_name.hex, w->variant);
    return refuse_for(failed);
  }
  selection *s = c->selection;
  TRY(gen_variant_create(r->template, c->key.shape, w->config, &s->variant));
  TRY(check_record(c, &s->variant, false));
  explain_winner(next, c->key.shape, &s->origin, &s->why);
  s->is_final = is_exact && !db_is_busy(w->conditions);
  return build(c, next);
}

// `outranked` is the best winner that is left, or NULL.
static kw_status try_default(choice *c, const candidate *outranked) {
  selection *s = c->selection;
  const bool had_none = c->remarks.length == 0 && !outranked;
  TRY(gen_variant_default(c->ranking.template, c->key.shape, &s->variant));
  const kw_status record = check_record(c, &s->variant, true);
  if (record) {
    return FAIL(record, "there is no usable variant of %s at %s: the default is %s, and %s",
                c->key.kernel, c->key.shape, s->variant.config, error_text());
  }
  s->origin = "default";
  s->is_final = false;
  text_add(&s->why, "the template's default");
  if (outranked) explain_lack_of_reach(outranked, &s->why);
  if (had_none) {
    text_printf(&s->why, ", since %s has no winner for this device model, kernel and choices",
                text_string(&c->plan->handle->db_path));
  }
  return build(c, NULL);
}

static kw_status choose(choice *c) {
  const kwhet *k = c->plan->handle;
  ranking *r = &c->ranking;
  TRY(candidates_load(r->list, r->database, r->template, &c->key, &k->device));
  if (!k->database) text_printf(&c->remarks, "; %s", text_string(&k->db_trouble));
  if (r->list->trouble) text_printf(&c->remarks, "; %s", r->list->trouble);
  TRY(ranking_start(r));
  bool has_default = true;
  for (bool first = true;; first = false) {
    candidate *next;
    TRY(ranking_next(r, &next));
    if (!next) return try_default(c, NULL);
    if (has_default && !ranking_beats_default(next)) {
      const kw_status status = try_default(c, next);
      if (status == KW_OK || status == KW_MEMORY) return status;
      text_printf(&c->remarks, "; the default was passed over: %s", error_text());
      take_back(c->selection);
      has_default = false;
    }
    const kw_status status = try_candidate(c, next);
    if (status == KW_OK || status == KW_MEMORY) return status;
    take_back(c->selection);
    next->passed_over = true;
    if (first) {
      text_printf(&c->remarks, "; the winner at %s was passed over: %s",
                  next->winner->problem.shape, error_text());
    }
  }
}

kw_status plan_choose(const kwhet_plan *plan, loaded_kernel *kernel, selection *out) {
  kwhet *k = plan->handle;
  choice c = {plan, out, .key = catalog_key(&kernel->template, &plan->problem, &k->device)};
  c.refuses_edited = kernel->is_adopted;
  c.ranking = (ranking){&kernel->candidates, k->database, &kernel->template, &c.key, false};
  kw_status status = choose(&c);
  text_add(&out->why, text_string(&c.remarks));
  if (!status && (out->why.failed || c.remarks.failed)) status = FAIL_MEMORY();
  text_free(&c.remarks);
  arena_free(&c.memory);
  return status;
}
