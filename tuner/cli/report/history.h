// The trials of one problem, and what can be said of them.
#ifndef KWHET_TUNER_CLI_REPORT_HISTORY_H
#define KWHET_TUNER_CLI_REPORT_HISTORY_H

#include <jansson.h>

#include "db/db.h"

typedef struct {
  db_trial *trials;  // as they were measured, and under one set of conditions
  size_t count;
  const db_trial *
      *latest;  // that of each configuration: the timed ones fastest first, then the rest
  size_t latest_count, timed_count;
  arena memory;
} history;

// The conditions are the winner's or, if that is NULL, the last trial's. Close it whatever the
// outcome.
kw_status history_open(history *s, db *d, const db_problem *problem, const db_winner *winner);
void history_close(history *s);

// The causes of failure, the commonest first.
json_t *history_failures(const history *s);
// The parameters that vary, those that matter most first. With algorithms, those of `config`'s.
// If `heat` is not NULL, it gets the best time at each pair of values of the first two, or null.
json_t *history_parameters(const history *s, const char *config, json_t **heat);
// Times against the seconds spent tuning: each new best, and a sample of all.
json_t *history_progress(const history *s);
// A histogram of the times.
json_t *history_spread(const history *s);

#endif
