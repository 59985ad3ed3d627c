#include "tuner/tune/ledger.h"

#include <stdlib.h>
#include <string.h>

#include "generator/variant.h"
#include "tuner/support/system.h"
#include "tuner/tune/workspace.h"

static const char *basis_of(const ledger *l, trial_status status, bool elsewhere) {
  if (elsewhere) return l->whole_basis.hex;
  if (status == TRIAL_BUILD_ERROR) return "";
  return status == TRIAL_WRONG ? l->wrong_basis.hex : l->basis.hex;
}

static bool still_counts(const ledger *l, const db_trial *trial) {
  if (trial->run_limit > 0 && trial->run_limit < l->run_limit) return false;
  if (trial->build_limit > 0 && trial->build_limit < l->build_limit) return false;
  return !strcmp(trial->basis, basis_of(l, trial->status, false)) ||
         !strcmp(trial->basis, l->whole_basis.hex);
}

// A result stands while the data, the tolerances and the reference are the same. Where the default
// serves as the reference, editing it should not cost the other variants their times, and a winner
// is verified again in any case; only those that were found wrong get another hearing. A failure at
// another shape can be mended by an edit that changes nothing at this one, so any edit reopens it.
kw_status ledger_open(ledger *l, const gen_problem *problem, const char *since) {
  gen_variant reference;
  TRY(gen_variant_reference(l->template, problem->shape, &reference));
  l->wrong_basis =
      hash_to_name(hash_bytes(problem->identity, &reference.hash, sizeof reference.hash));
  l->basis = l->template->reference ? l->wrong_basis : hash_to_name(problem->identity);
  l->reference = hash_to_name(reference.hash);
  gen_variant_free(&reference);
  const bundle *files = &l->template->files;
  uint64_t whole = problem->identity;
  for (size_t i = 0; i < files->count; i++) whole = hash_string(whole, files->files[i].content);
  l->whole_basis = hash_to_name(whole);
  l->edition = gen_template_edition(l->template);
  size_t count = 0;
  if (since) TRY(db_trials(l->database, &l->key, l->conditions, &l->memory, &l->earlier, &count));
  for (size_t i = 0; i < count; i++) {
    if (!still_counts(l, &l->earlier[i]) || strcmp(l->earlier[i].tuned_at, since) < 0) continue;
    index_put(&l->earlier_by_variant, hash_string(0, l->earlier[i].variant), l->earlier_count);
    l->earlier[l->earlier_count++] = l->earlier[i];
  }
  return KW_OK;
}

void ledger_close(ledger *l) {
  free(l->entries);
  index_free(&l->by_variant);
  index_free(&l->earlier_by_variant);
  arena_free(&l->memory);
}

// A configuration that the template fails on is known by that failure, which `failure` gets.
static kw_status identify(ledger *l, const char *config, hash_name *name, job_item *failure) {
  gen_variant variant;
  const kw_status status = gen_variant_create(l->template, l->key.shape, config, &variant);
  if (status == KW_TEMPLATE) job_item_finish(failure, TRIAL_BUILD_ERROR, error_text());
  *name = hash_to_name(status ? hash_string(hash_string(0, config), error_text()) : variant.hash);
  gen_variant_free(&variant);
  return status == KW_TEMPLATE ? KW_OK : status;
}

kw_status ledger_find(ledger *l, const char *config, bool only_known, size_t *entry, bool *is_new) {
  ledger_entry e = {.detail = ""};
  job_item failure = {0};
  TRY(identify(l, config, &e.variant, &failure));
  const uint64_t key = hash_string(0, e.variant.hex);
  size_t earlier;
  *entry = NO_ENTRY;
  *is_new = false;
  if (index_get(&l->by_variant, key, entry)) return KW_OK;
  if (index_get(&l->earlier_by_variant, key, &earlier)) {
    const db_trial *trial = &l->earlier[earlier];
    e = (ledger_entry){e.variant,    NULL, true, true, trial->status, {trial->ms, trial->spread},
                       trial->detail};
  } else if (only_known) {
    return KW_OK;
  }
  e.config = must_keep(&l->memory, config);
  *entry = l->count;
  *is_new = true;
  index_put(&l->by_variant, key, l->count);
  APPEND(l->entries, l->count, e);
  return failure.done && !e.known ? ledger_record(l, *entry, &failure) : KW_OK;
}

kw_status ledger_record(ledger *l, size_t entry, const job_item *result) {
  ledger_entry *e = &l->entries[entry];
  if (trial_failed(result->status)) TRY(workspace_check_room());
  // A variant that has passed before owes a timeout to this run's limits or load.
  const bool only_now = result->status == TRIAL_TIMEOUT && !result->elsewhere && ledger_passed(e);
  e->known = true;
  e->status = result->status;
  e->time = trial_failed(e->status) ? (timing){0} : result->time;
  e->detail = must_keep(&l->memory, result->detail);
  if (only_now) return KW_OK;
  const db_trial trial = {
      .variant = e->variant.hex,
      .config = e->config,
      .conditions = l->conditions,
      .detail = e->detail,
      .basis = basis_of(l, e->status, result->elsewhere),
      .status = e->status,
      .ms = e->time.ms,
      .spread = e->time.spread,
      .run_limit = result->run_limit,
      .build_limit = result->build_limit,
      .edition = l->edition.hex,
  };
  return db_put_trial(l->database, &l->key, &trial);
}

bool ledger_passed(const ledger_entry *entry) {
  return entry->known && !trial_failed(entry->status) && entry->time.ms > 0;
}

size_t ledger_best(const ledger *l) {
  size_t best = NO_ENTRY;
  for (size_t i = 0; i < l->count; i++) {
    const ledger_entry *e = &l->entries[i];
    if (ledger_passed(e) && (best == NO_ENTRY || e->time.ms < l->entries[best].time.ms)) best = i;
  }
  return best;
}
