// What is known about each variant of one problem, in memory and in the database.
#ifndef KWHET_TUNER_TUNE_LEDGER_H
#define KWHET_TUNER_TUNE_LEDGER_H

#include "base/hash.h"
#include "db/db.h"
#include "generator/problem.h"
#include "tuner/support/index.h"
#include "tuner/tune/job.h"

#define NO_ENTRY SIZE_MAX

typedef struct {
  hash_name variant;
  const char *config;
  bool known;   // it has a result; otherwise it is being measured
  bool stored;  // the result is from an earlier run
  trial_status status;
  timing time;
  const char *detail;
} ledger_entry;

typedef struct {
  // Set by the owner:
  db *database;
  db_problem key;
  gen_template *template;
  const char *conditions;
  double run_limit, build_limit;

  // Passes and failures stand on these; see ledger_open.
  hash_name basis, wrong_basis, whole_basis;
  hash_name reference;  // the reference's variant
  hash_name edition;
  db_trial *earlier;  // the stored trials that still count
  size_t earlier_count;
  ledger_entry *entries;
  size_t count;
  hash_index by_variant, earlier_by_variant;
  arena memory;
} ledger;

// Reads the trials stored from the time `since` on: all for "", and none for NULL. Call
// ledger_close whatever the outcome.
kw_status ledger_open(ledger *l, const gen_problem *problem, const char *since);
void ledger_close(ledger *l);

// The entry of the variant that a valid configuration generates. One that is new and not `known`
// is the caller's to measure. With `only_known`, no such entry is made: the result is NO_ENTRY.
kw_status ledger_find(ledger *l, const char *config, bool only_known, size_t *entry, bool *is_new);
// Gives an entry its result, and commits it.
kw_status ledger_record(ledger *l, size_t entry, const job_item *result);

// Whether the entry was verified and timed.
bool ledger_passed(const ledger_entry *entry);
// The fastest entry that passed, or NO_ENTRY.
size_t ledger_best(const ledger *l);

#endif
