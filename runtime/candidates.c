#include "runtime/candidates.h"

#include <math.h>
#include <string.h>

#include "generator/problem.h"
#include "generator/variant.h"

static kw_status note_trouble(candidate_list *list, kw_status status) {
  if (status && status != KW_MEMORY) list->trouble = arena_string(&list->memory, error_text());
  return status == KW_MEMORY ? status : KW_OK;
}

static kw_status load(candidate_list *list, db *d, const gen_template *t, const db_problem *here,
                      const device_info *device) {
  db_filter filter = {.kernel = here->kernel, .device_id = here->device_id};
  db_winner *stored = NULL, *presets = NULL;
  size_t stored_count = 0, preset_count = 0;
  arena *memory = &list->memory;
  if (here->builtin) {
    TRY(note_trouble(list,
                     db_presets(here->kernel, here->device_id, memory, &presets, &preset_count)));
  }
  if (d) TRY(note_trouble(list, db_winners(d, &filter, memory, &stored, &stored_count)));
  filter.device_id = device->versioned_id.hex;
  if (d && !stored_count && strcmp(filter.device_id, here->device_id) != 0)
    TRY(note_trouble(list, db_winners(d, &filter, memory, &stored, &stored_count)));
  list->all = arena_alloc(memory, stored_count + preset_count, sizeof *list->all);
  for (size_t i = 0; list->all && i < stored_count + preset_count; i++) {
    const db_winner *w = i < stored_count ? &stored[i] : &presets[i - stored_count];
    if (w->problem.builtin != here->builtin) continue;
    if (db_is_unverified(w->conditions)) {
      if (!list->trouble) list->trouble = "a winner from --unverified is never served";
      continue;
    }
    candidate *c = &list->all[list->count++];
    *c = (candidate){.winner = w, .place = gen_place_of(t, w->problem.shape, memory)};
    if (strcmp(w->problem.driver, here->driver) != 0) c->kind = CANDIDATE_OTHER_DRIVER;
    if (i >= stored_count) c->kind = CANDIDATE_PRESET;
  }
  return memory->failed ? FAIL_MEMORY() : KW_OK;
}

kw_status candidates_load(candidate_list *list, db *d, const gen_template *t,
                          const db_problem *here, const device_info *device) {
  if (list->loaded && !list->memory.failed) return KW_OK;
  candidates_free(list);
  const kw_status status = load(list, d, t, here, device);
  list->loaded = !status;
  return status;
}

void candidates_free(candidate_list *list) {
  arena_free(&list->memory);
  *list = (candidate_list){0};
}

kw_status winner_recall_source(const db_winner *w, bool is_unaligned, db *d, gen_template *t) {
  text shape = {0};
  text_printf(&shape, "%s%s", w->problem.shape, is_unaligned ? GEN_UNALIGNED : "");
  const hash_name recipe = gen_source_recipe(t, text_string(&shape), w->config);
  arena memory = {0};
  db_source *s = NULL;
  kw_status status =
      shape.failed ? FAIL_MEMORY() : db_find_source(d, &w->problem, recipe.hex, &memory, &s);
  if (s) status = gen_source_recall(t, shape.data, w->config, s->source, s->options, s->reads);
  text_free(&shape);
  arena_free(&memory);
  return status == KW_MEMORY ? status : KW_OK;
}

// The basis is slow to work out, and cannot have changed unless the edition has. A winner from a
// database of format 3 has none.
kw_status winner_is_current(const db_winner *w, gen_template *t, bool *current) {
  hash_name basis;
  TRY(gen_variant_is_current(t, w->problem.shape, w->config, w->variant, current));
  if (!*current || !*w->basis || !strcmp(w->edition, t->edition.hex)) return KW_OK;
  const kw_status status = gen_problem_basis(t, w->problem.shape, &basis);
  *current = !status && !strcmp(basis.hex, w->basis);
  return status == KW_MEMORY ? status : KW_OK;
}

kw_status candidate_check(candidate *c, db *d, gen_template *t) {
  const db_winner *w = c->winner;
  bool current;
  if (c->kind != CANDIDATE_UNCHECKED) return KW_OK;
  if (d) TRY(winner_recall_source(w, false, d, t));
  TRY(winner_is_current(w, t, &current));
  c->kind = current ? CANDIDATE_CURRENT : CANDIDATE_EDITED;
  return KW_OK;
}

bool is_on_given_data(const db_trial *trial) {
  return strstr(trial->conditions, "given:") != NULL;
}

// Passing on generated data says nothing about a failure on the user's.
static bool is_superseded(const db_trial *trial, const db_trial *latest) {
  for (const db_trial *later = latest; later < trial; later++) {
    if (is_on_given_data(trial) && !is_on_given_data(later)) continue;
    if (!strcmp(later->variant, trial->variant) && !db_is_unverified(later->conditions) &&
        !strcmp(later->problem.shape, trial->problem.shape))
      return true;
  }
  return false;
}

// A failed trial counts only if the template still generates the variant that failed.
kw_status candidate_load_trials(candidate_list *list, candidate *c, db *d, gen_template *t,
                                const db_problem *here) {
  db_trial *trials = NULL;
  size_t count = 0;
  if (c->trials_loaded || !d) return KW_OK;
  if (db_config_trials(d, here, c->winner->config, &list->memory, &trials, &count) == KW_MEMORY)
    return KW_MEMORY;
  for (const db_trial *trial = trials; trial < trials + count; trial++) {
    if (!trial_wrong_or_crashed(trial->status) || is_superseded(trial, trials)) continue;
    if (c->failed_trial && (is_on_given_data(c->failed_trial) || !is_on_given_data(trial)))
      continue;
    const gen_place there = gen_place_of(t, trial->problem.shape, &list->memory);
    bool current = false;
    if (isfinite(gen_distance(&there, &c->place)))
      TRY(gen_variant_is_current(t, trial->problem.shape, trial->config, trial->variant, &current));
    if (current) c->failed_trial = trial;
  }
  c->trials_loaded = true;
  return list->memory.failed ? FAIL_MEMORY() : KW_OK;
}
