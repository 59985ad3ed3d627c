// What is known about each variant of one problem, in memory and in the database.
#ifndef KWHET_TUNER_ENGINE_STAGES_TRIAL_LOG_H
#define KWHET_TUNER_ENGINE_STAGES_TRIAL_LOG_H

#include "base/hash_index.h"
#include "tuner/engine/pool/job.h"
#include "tuner/engine/request.h"

#define NO_ENTRY SIZE_MAX

typedef struct {
  hash_name variant;
  const char *config;
  bool known;         // it has a result; otherwise it is being measured
  bool stored;        // the result is from an earlier run
  bool is_transient;  // it failed for a reason that may pass, and that was not stored
  trial_status status;
  timing time;
  const char *detail;
} log_entry;

typedef struct {
  const tune_request *request;
  const tune_problem *problem;
  db_problem key;
  const char *conditions;  // how its times are taken, as the database has it
  hash_name edition;       // of the template
  hash_name reference;     // the reference's variant
  hash_name winner_basis;  // see gen_problem_basis
  // A trial's basis is a hash of what its result depends on. These are the bases of a failure at
  // another shape, of a wrong answer, and of any other result; see trial_log_open.
  hash_name elsewhere_basis, wrong_basis, usual_basis;
  db_trial *earlier;  // the stored trials that still count
  size_t earlier_count;
  log_entry *entries;  // the variants that this run has met
  size_t count;
  size_t disagreements;  // trials of this run whose answer was not the reference's
  hash_index by_variant, earlier_by_variant;
  arena memory;
} trial_log;

// Appends the conditions under which a request times variants on that data.
void trial_conditions(const tune_request *request, const user_data *data, text *out);

// Reads the trials stored from the time `since` on: all for "", and none for NULL. Call
// trial_log_close whatever the outcome.
kw_status trial_log_open(trial_log *log, const tune_request *request, const tune_problem *problem,
                         const char *since);
void trial_log_close(trial_log *log);

// The entry of the variant that a valid configuration generates. One that is new and not `known`
// is the caller's to measure.
kw_status trial_log_find(trial_log *log, const char *config, size_t *entry, bool *is_new);
// Likewise, but gives NO_ENTRY in place of making an entry that has no result.
kw_status trial_log_recall(trial_log *log, const char *config, size_t *entry);
// Records the item's result in the entry that its tag names, and commits it to the database.
kw_status trial_log_record(trial_log *log, const job_item *item);

// Whether the entry was verified and timed.
bool log_entry_passed(const log_entry *entry);
bool trial_log_is_reference(const trial_log *log, size_t entry);
// The time of the fastest entry that passed, or 0.
double trial_log_best_ms(const trial_log *log);
// Its texts last as long as the log.
trial_counts trial_log_count(const trial_log *log);
// Whether at least `disagreements` variants have disagreed with the reference, and none has agreed
// but the reference itself. An answer that the user gave is never suspected.
bool trial_log_suspects_reference(const trial_log *log, size_t disagreements);

#endif
