#include "tuner/engine/stages/trial_log.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "generator/variant.h"
#include "runtime/catalog.h"

void trial_conditions(const tune_request *request, const user_data *data, text *out) {
  text_printf(out, "%s,%s%s", request->settings.cold ? "cold" : "warm",
              data->timed ? "given:" : "generated",
              data->timed ? hash_to_name(data->timed).hex : "");
  if (request->settings.unverified) text_add(out, ",unverified");
  if (request->is_busy) text_add(out, ",busy");
}

static const char *basis_of(const trial_log *log, trial_status status, bool elsewhere) {
  if (elsewhere) return log->elsewhere_basis.hex;
  if (status == TRIAL_BUILD_ERROR) return "";
  return status == TRIAL_WRONG ? log->wrong_basis.hex : log->usual_basis.hex;
}

// A wrong answer counts whatever the conditions that it was timed under.
static bool still_counts(const trial_log *log, const db_trial *trial) {
  const worker_settings *settings = &log->request->settings;
  const bool is_wrong = trial->status == TRIAL_WRONG && !settings->unverified;
  if (!is_wrong && strcmp(trial->conditions, log->conditions) != 0) return false;
  if (trial->run_limit > 0 && trial->run_limit < settings->run_limit) return false;
  if (trial->build_limit > 0 && trial->build_limit < settings->build_limit) return false;
  return !strcmp(trial->basis, basis_of(log, trial->status, false)) ||
         !strcmp(trial->basis, log->elsewhere_basis.hex);
}

// A result holds while the data, the tolerances and the reference stay the same, with two
// exceptions:
// - Where the default serves as the reference, editing it invalidates only wrong answers. The other
//   variants keep their times, since a winner is verified again in any case.
// - Any edit invalidates a failure at another shape, since the fix may change nothing at this
// shape.
static kw_status find_bases(trial_log *log) {
  gen_template *t = log->problem->template;
  uint64_t hash = log->problem->at.identity;
  gen_variant reference;
  TRY(gen_variant_reference(t, log->key.shape, &reference));
  log->reference = hash_to_name(reference.hash);
  log->wrong_basis = hash_to_name(hash_bytes(hash, &reference.hash, sizeof reference.hash));
  log->usual_basis = t->reference ? log->wrong_basis : hash_to_name(hash);
  gen_variant_free(&reference);
  for (const named_text *file = t->files.files; file < t->files.files + t->files.count; file++) {
    if (!bundle_is_derived(file)) hash = hash_string(hash, file->content);
  }
  log->elsewhere_basis = hash_to_name(hash);
  return gen_problem_basis(t, log->key.shape, &log->winner_basis);
}

kw_status trial_log_open(trial_log *log, const tune_request *request, const tune_problem *problem,
                         const char *since) {
  *log = (trial_log){.request = request,
                     .problem = problem,
                     .key = catalog_key(problem->template, &problem->at, request->settings.device),
                     .edition = problem->template->edition};
  text conditions = {0};
  trial_conditions(request, problem->data, &conditions);
  log->conditions = must_keep_text(&log->memory, &conditions);
  TRY(find_bases(log));
  if (!since) return KW_OK;
  size_t count;
  TRY(db_trials(request->database, &log->key, NULL, &log->memory, &log->earlier, &count));
  for (const db_trial *trial = log->earlier; trial && trial < log->earlier + count; trial++) {
    if (!still_counts(log, trial) || strcmp(trial->tuned_at, since) < 0) continue;
    index_put(&log->earlier_by_variant, hash_string(0, trial->variant), log->earlier_count);
    log->earlier[log->earlier_count++] = *trial;
  }
  return KW_OK;
}

void trial_log_close(trial_log *log) {
  free(log->entries);
  index_free(&log->by_variant);
  index_free(&log->earlier_by_variant);
  arena_free(&log->memory);
}

// If the template fails on the configuration, `failure` gets that, and the name is a hash of it.
static kw_status identify(trial_log *log, const char *config, hash_name *name, job_item *failure) {
  gen_variant variant;
  const kw_status status =
      gen_variant_create(log->problem->template, log->key.shape, config, &variant);
  if (status == KW_TEMPLATE) job_item_finish(failure, TRIAL_BUILD_ERROR, error_text());
  *name = hash_to_name(status ? hash_string(hash_string(0, config), error_text()) : variant.hash);
  gen_variant_free(&variant);
  return status == KW_TEMPLATE ? KW_OK : status;
}

static kw_status find(trial_log *log, const char *config, bool only_known, size_t *entry) {
  log_entry e = {.detail = ""};
  job_item failure = {.tag = log->count};
  TRY(identify(log, config, &e.variant, &failure));
  const uint64_t key = hash_string(0, e.variant.hex);
  size_t earlier;
  *entry = NO_ENTRY;
  if (index_get(&log->by_variant, key, entry)) return KW_OK;
  if (index_get(&log->earlier_by_variant, key, &earlier)) {
    const db_trial *trial = &log->earlier[earlier];
    e = (log_entry){
        e.variant,    NULL, true, true, false, trial->status, {trial->ms, trial->spread},
        trial->detail};
  } else if (only_known) {
    return KW_OK;
  }
  e.config = must_keep(&log->memory, config);
  *entry = log->count;
  index_put(&log->by_variant, key, log->count);
  APPEND(log->entries, log->count, e);
  return failure.done && !e.known ? trial_log_record(log, &failure) : KW_OK;
}

kw_status trial_log_find(trial_log *log, const char *config, size_t *entry, bool *is_new) {
  const size_t before = log->count;
  const kw_status status = find(log, config, false, entry);
  *is_new = log->count > before;
  return status;
}

kw_status trial_log_recall(trial_log *log, const char *config, size_t *entry) {
  return find(log, config, true, entry);
}

kw_status trial_log_record(trial_log *log, const job_item *item) {
  log_entry *e = &log->entries[item->tag];
  const item_result *result = &item->result;
  // A full disk makes builds fail through no fault of the variant.
  if (trial_failed(result->status)) TRY(temp_folder_check_room(log->request->settings.folder));
  // If a variant has passed before, a timeout comes from this run's limits or load, and is not
  // stored.
  e->is_transient = result->is_transient ||
                    (result->status == TRIAL_TIMEOUT && !result->elsewhere && log_entry_passed(e));
  e->known = true;
  e->status = result->status;
  e->time = trial_failed(e->status) ? (timing){0} : result->time;
  e->detail = must_keep(&log->memory, result->detail);
  if (e->is_transient) return KW_OK;
  const db_trial trial = {
      .variant = e->variant.hex,
      .config = e->config,
      .conditions = log->conditions,
      .detail = e->detail,
      .basis = basis_of(log, e->status, result->elsewhere),
      .status = e->status,
      .ms = e->time.ms,
      .spread = e->time.spread,
      .run_limit = item->run_limit,
      .build_limit = item->build_limit,
      .edition = log->edition.hex,
      .build_ms = result->build_ms,
  };
  return db_put_trial(log->request->database, &log->key, &trial);
}

bool log_entry_passed(const log_entry *entry) {
  return entry->known && !trial_failed(entry->status) && entry->time.ms > 0;
}

bool trial_log_is_reference(const trial_log *log, size_t entry) {
  return !strcmp(log->entries[entry].variant.hex, log->reference.hex);
}

double trial_log_best_ms(const trial_log *log) {
  double best = 0;
  for (size_t i = 0; i < log->count; i++) {
    const log_entry *e = &log->entries[i];
    if (log_entry_passed(e) && (best == 0 || e->time.ms < best)) best = e->time.ms;
  }
  return best;
}

trial_counts trial_log_count(const trial_log *log) {
  trial_counts counts = {0};
  for (size_t i = 0; i < log->count; i++) {
    const log_entry *e = &log->entries[i];
    if (!e->known) continue;
    counts.tried++;
    counts.measured += !e->stored;
    counts.failed += trial_failed(e->status);
    if (counts.by_status[e->status].count++ > 0) continue;
    counts.by_status[e->status].config = e->config;
    counts.by_status[e->status].detail = e->detail;
  }
  return counts;
}

bool trial_log_suspects_reference(const trial_log *log, size_t disagreements) {
  if (log->disagreements < disagreements || log->problem->data->has_answers) return false;
  for (size_t i = 0; i < log->count; i++) {
    if (log_entry_passed(&log->entries[i]) && !trial_log_is_reference(log, i)) return false;
  }
  return true;
}
