// Tuning one template at one shape: prepare, explore, then hold the finals.
#ifndef KWHET_TUNER_TUNE_TUNING_H
#define KWHET_TUNER_TUNE_TUNING_H

#include "tuner/search/search.h"
#include "tuner/tune/ledger.h"
#include "tuner/tune/pool.h"

typedef struct {
  const strategy *strategy;
  size_t trials;    // the most variants, stored ones included; 0 for no limit
  size_t workers;   // 0 to suit the machine
  bool may_settle;  // stop once more search is unlikely to pay
  bool fresh;
  size_t shard, shards;  // search only part `shard`, counted from 0, of so many; 0 for all
} tuning_options;

typedef struct {
  // Set by the owner. The pool names the template and the device.
  const tuning_options *options;
  db *database;
  pool *pool;
  gen_template *template;
  const gen_problem *problem;
  double deadline;  // for all of it, by now(); may be infinite
  // If there are any, these configurations are tried and nothing is searched. The finals are held
  // only if one of them beats the stored winner.
  const char *const *guests;
  size_t guest_count;
  bool measures_limits;      // even if the device's are stored
  const char *trials_since;  // with `fresh`: stored trials count from this time on; may be NULL

  double started, search_deadline;
  double build_seconds, verify_seconds;  // what the reference took, as a guide to the rest
  job *openings;                         // the jobs that come before any trial
  size_t opening_count;
  space space;
  search search;
  ledger ledger;
  const char *default_config, *previous_config;  // the second is NULL if there was no winner
  hash_name previous_variant;
  double previous_ms;
  size_t disagreements;  // variants of this run whose answer was not the reference's

  // The outcome. The winner is NO_ENTRY if there is none.
  size_t winner;
  timing time;
  double default_ms, reference_ms;
  bool kept_previous;      // a faster time was within the noise
  bool checked_only_here;  // the constraints kept the winner from every other shape
  arena memory;
} tuning;

// Stores a winner if it finds one. Call tuning_close whatever the outcome.
kw_status tuning_run(tuning *t);
void tuning_close(tuning *t);
// The outcome with `entry` as its winner, which may be NO_ENTRY.
db_winner tuning_figures(const tuning *t, size_t entry);

// For the stages.

// Waits for jobs that have been submitted. False in `finished` if `interrupts` interrupts came
// first.
kw_status tuning_wait(tuning *t, job *jobs, size_t count, int interrupts, const char *doing,
                      bool *finished);
// Gives the search what is stored, and where to begin.
kw_status tuning_prepare(tuning *t);
kw_status tuning_explore(tuning *t);
kw_status tuning_finals(tuning *t);
kw_status tuning_store_shortcuts(tuning *t);
// Whether some variant has passed, other than one that is the reference itself. A given answer
// needs no such support.
bool tuning_confirms_reference(const tuning *t);
// The seconds to keep for the finals.
double tuning_finals_seconds(const tuning *t);

#endif
