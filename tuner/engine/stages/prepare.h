// The first stage: what is known of a problem before anything is measured.
#ifndef KWHET_TUNER_ENGINE_STAGES_PREPARE_H
#define KWHET_TUNER_ENGINE_STAGES_PREPARE_H

#include "tuner/engine/stages/trial_log.h"

// What a new winner must beat. Both are timed with the fastest variants in the finals.
typedef struct {
  const char *default_config;
  // The stored winner's, or else the request's incumbent. NULL if there is none, or it is not valid
  // now.
  const char *previous_config;
  const db_winner *previous;  // NULL if there is no winner yet
} baselines;

typedef struct {
  point at;
  size_t entry;
} logged_point;

typedef struct {
  space space;
  baselines baselines;
  logged_point *recalled;  // the stored trials that still count
  size_t recalled_count;
  db_winner *winners;  // the kernel's, at every shape and on every device
  size_t winner_count;
  arena memory;
} prepared_problem;

// Fills a zeroed `out`, which is to be freed whatever the outcome. The recalled trials enter the
// log.
kw_status prepare_problem(trial_log *log, prepared_problem *out);
void prepared_free(prepared_problem *p);

// `*complete` gets a configuration from elsewhere with all its parameters, or NULL if it is not
// valid here. `at` may be NULL.
kw_status prepared_find(prepared_problem *p, const char *config, point *at, const char **complete);
// Tells a search what is stored, and where to begin: at the default, at winners elsewhere, and at
// each algorithm's default.
kw_status prepare_search(prepared_problem *p, const trial_log *log, search *s);

#endif
