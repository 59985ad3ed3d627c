#include "tuner/engine/stages/pipeline.h"

#include <string.h>

#include "base/memory.h"
#include "generator/variant.h"
#include "tuner/engine/pool/blame.h"
#include "tuner/engine/stages/explore.h"
#include "tuner/engine/stages/finals.h"
#include "tuner/engine/stages/keep_winner.h"
#include "tuner/engine/stages/run_reference.h"
#include "tuner/engine/stages/store_winner.h"

// A trial that takes less than this share of the stored winner's time is worth new finals.
static const double challenging_share = 0.97;
// With more spread than this, the finals cannot tell close variants apart.
static const double noisy_spread = 0.1;

static kw_status begin(const pipeline_input *in, const char *trials_since, stage_context *c,
                       prepared_problem *prepared) {
  *c = (stage_context){
      .request = in->request, .problem = in->problem, .pool = in->pool, .variants = -1};
  c->budget = (time_budget){
      .started = stage_now(c),
      .deadline = in->deadline,
      .on_cpu = in->request->settings.device->is_cpu,
      .takes_blocks = gen_template_takes_blocks(in->problem->template, &in->problem->at)};
  TRY(trial_log_open(&c->log, in->request, in->problem, trials_since));
  return prepare_problem(&c->log, prepared);
}

static kw_status start_workers(const pipeline_input *in, stage_context *c, double variants) {
  c->budget.workers = request_workers(in->request, tune_argument_bytes(&in->problem->at), variants);
  pool_assign(c->pool, in->problem->template, in->problem->data, c->budget.workers);
  return pool_start(c->pool);
}

static void end(stage_context *c, prepared_problem *prepared) {
  pool_abandon(c->pool);
  prepared_free(prepared);
  trial_log_close(&c->log);
}

// A winner that stays keeps its reach, unless an edit may have changed the default.
static const char *reach_of_previous(const stage_context *c, const db_winner *previous,
                                     const log_entry *winner) {
  const bool stays = previous && winner && !strcmp(previous->variant, winner->variant.hex) &&
                     !strcmp(previous->edition, c->log.edition.hex) && !c->request->fresh;
  return stays ? previous->reach : "";
}

static db_winner winner_of(const stage_context *c, const finals_outcome *finals, arena *memory) {
  const log_entry *e = finals->winner == NO_ENTRY ? NULL : &c->log.entries[finals->winner];
  // A default that serves as the reference has its own time, even where no reference was run.
  const bool is_default = !c->problem->template->reference && finals->default_ms > 0;
  const double reference_ms =
      finals->reference_ms > 0 ? finals->reference_ms : c->budget.reference.ms;
  return (db_winner){
      .problem = c->log.key,
      .variant = e ? must_keep(memory, e->variant.hex) : NULL,
      .config = e ? must_keep(memory, e->config) : NULL,
      .conditions = must_keep(memory, c->log.conditions),
      .ms = finals->time.ms,
      .spread = finals->time.spread,
      .default_ms = finals->default_ms,
      .reference_ms = is_default ? finals->default_ms : reference_ms,
      .flops = c->problem->at.flops,
      .bytes = c->problem->at.bytes,
      .edition = must_keep(memory, c->log.edition.hex),
      .basis = must_keep(memory, c->log.winner_basis.hex),
      .reach = must_keep(memory, reach_of_previous(c, finals->previous, e)),
  };
}

static db_winner kept_winner(const stage_context *c, const db_winner *stored, arena *memory) {
  db_winner w = *stored;
  const char **const texts[] = {&w.variant, &w.config, &w.conditions, &w.tuned_at,
                                &w.edition, &w.basis,  &w.reach};
  for (size_t i = 0; i < COUNT_OF(texts); i++) *texts[i] = must_keep(memory, *texts[i]);
  w.problem = c->log.key;
  return w;
}

// A stored winner that has now failed must not stay, even if nothing takes its place.
static kw_status decide(stage_context *c, prepared_problem *prepared, finals_outcome *finals) {
  TRY(run_finals(c, &prepared->baselines, finals));
  if (finals->winner == NO_ENTRY)
    return finals->previous_failed ? db_drop_winner(c->request->database, &c->log.key) : KW_OK;
  if (finals->unstored) return KW_OK;
  const db_winner winner = winner_of(c, finals, &prepared->memory);
  return store_winner(c, &winner, finals);
}

static kw_status explain(gen_template *t, const db_winner *w, arena *memory, gen_explanation *out) {
  gen_explanation e = {0};
  const kw_status status = gen_explain(t, w->problem.shape, w->config, false, &e);
  *out = (gen_explanation){e.summary ? must_keep(memory, e.summary) : NULL, e.reorders,
                           must_alloc_in(memory, e.note_count, sizeof(char *)),
                           .note_count = e.note_count};
  for (size_t i = 0; !status && i < e.note_count; i++)
    out->notes[i] = must_keep(memory, e.notes[i]);
  arena_free(&e.memory);
  return status;
}

static kw_status summarise(const stage_context *c, const finals_outcome *finals, arena *memory,
                           tune_result *out) {
  gen_template *t = c->problem->template;
  *out = (tune_result){.winner = finals->was_finished ? kept_winner(c, finals->previous, memory)
                                                      : winner_of(c, finals, memory),
                       .was_finished = finals->was_finished,
                       .is_exhausted = c->is_exhausted,
                       .trials = trial_log_count(&c->log),
                       .variants = c->variants,
                       .seconds = stage_now(c) - c->budget.started,
                       .had_winner = finals->previous != NULL,
                       .kept_previous = finals->kept_previous,
                       .is_noisy = finals->time.spread > noisy_spread,
                       .checked_only_here = finals->checked_only_here,
                       .blindness = c->blindness ? must_keep(memory, c->blindness) : NULL,
                       .unstored = finals->unstored};
  for (size_t i = 0; i < TRIAL_STATUS_COUNT; i++) {
    if (out->trials.by_status[i].count == 0) continue;
    out->trials.by_status[i].config = must_keep(memory, out->trials.by_status[i].config);
    out->trials.by_status[i].detail = must_keep(memory, out->trials.by_status[i].detail);
  }
  if (trial_log_suspects_reference(&c->log, 1)) {
    blame_reference(t, "agrees with no other variant, so check it and the tolerance too");
    out->reference_warning = must_keep(memory, error_text());
  }
  gen_variant v = {0};
  if (out->winner.config) TRY(explain(t, &out->winner, memory, &out->explanation));
  if (out->winner.config) TRY(gen_variant_create(t, c->log.key.shape, out->winner.config, &v));
  const double launches = gen_variant_launches(&v);
  gen_variant_free(&v);
  return roofline_of(c->request->database, &out->winner, t, launches, &out->limit);
}

static kw_status search_stages(const pipeline_input *in, search_options options, stage_context *c,
                               prepared_problem *prepared, search *s, finals_outcome *finals) {
  const tune_request *request = in->request;
  TRY(begin(in, options.trials_since, c, prepared));
  TRY(search_start(s, &prepared->space, request->strategy, request->settings.seed));
  search_keep_shard(s, request->shard, request->shards);
  c->variants = s->size;
  finals->previous = prepared->baselines.previous;
  TRY(problem_is_finished(c, prepared, &finals->was_finished));
  if (finals->was_finished) return KW_OK;
  TRY(start_workers(in, c, s->size));
  TRY(prepare_search(prepared, &c->log, s));

  const char *standard = prepared->baselines.default_config;
  reference_outcome reference;
  TRY(run_reference(c, (reference_options){standard, options.remeasure_limits, true},
                    &prepared->memory, &reference));
  if (!reference.finished) return KW_OK;
  TRY(c->blindness ? explore_list(c, &standard, 1) : explore_space(c, s));
  TRY(store_limits(c, &reference));
  return decide(c, prepared, finals);
}

kw_status pipeline_search(const pipeline_input *in, search_options options, tune_result *result,
                          search_outlook *outlook) {
  stage_context c;
  prepared_problem prepared = {0};
  search s = {0};
  finals_outcome finals = {.winner = NO_ENTRY};
  kw_status status = search_stages(in, options, &c, &prepared, &s, &finals);
  if (!status) status = summarise(&c, &finals, in->memory, result);
  if (!status)
    *outlook = (search_outlook){c.blindness ? 0 : search_hope(&s, request_may_settle(in->request)),
                                stage_finals_seconds(&c)};
  search_free(&s);
  end(&c, &prepared);
  return status;
}

static bool has_challenger(const trial_log *log, const db_winner *stored) {
  for (size_t i = 0; stored && i < log->count; i++) {
    const log_entry *e = &log->entries[i];
    if (!e->stored && log_entry_passed(e) && e->time.ms < challenging_share * stored->ms)
      return true;
  }
  return false;
}

static kw_status challenge_stages(const pipeline_input *in, const char *const *configs,
                                  size_t count, stage_context *c, prepared_problem *prepared,
                                  finals_outcome *finals) {
  TRY(begin(in, "", c, prepared));
  TRY(start_workers(in, c, (double)count));
  const char **valid = must_alloc_in(&prepared->memory, count + 2, sizeof(char *));
  size_t valid_count = 0;
  valid[valid_count++] = prepared->baselines.default_config;
  if (prepared->baselines.previous_config)
    valid[valid_count++] = prepared->baselines.previous_config;
  for (size_t i = 0; i < count; i++) {
    TRY(prepared_find(prepared, configs[i], NULL, &valid[valid_count]));
    valid_count += valid[valid_count] != NULL;
  }

  reference_outcome reference;
  TRY(run_reference(c, (reference_options){.default_config = valid[0]}, &prepared->memory,
                    &reference));
  if (!reference.finished || c->blindness) return KW_OK;
  TRY(explore_list(c, valid, valid_count));
  TRY(store_limits(c, &reference));
  return has_challenger(&c->log, prepared->baselines.previous) ? decide(c, prepared, finals)
                                                               : KW_OK;
}

kw_status pipeline_challenge(const pipeline_input *in, const char *const *configs, size_t count,
                             tune_result *result, bool *is_replaced) {
  stage_context c;
  prepared_problem prepared = {0};
  finals_outcome finals = {.winner = NO_ENTRY};
  kw_status status = challenge_stages(in, configs, count, &c, &prepared, &finals);
  const db_winner *previous = prepared.baselines.previous;
  *is_replaced = !status && previous && finals.winner != NO_ENTRY && !finals.unstored &&
                 strcmp(c.log.entries[finals.winner].variant.hex, previous->variant) != 0;
  if (*is_replaced) status = summarise(&c, &finals, in->memory, result);
  end(&c, &prepared);
  return status;
}
