// The trials of one problem, and what can be said of them.
#ifndef KWHET_TUNER_REPORT_STUDY_H
#define KWHET_TUNER_REPORT_STUDY_H

#include <jansson.h>

#include "db/db.h"

typedef struct {
  db_trial *trials;  // as they were measured, and under one set of conditions
  size_t count;
  const db_trial *
      *latest;  // that of each configuration: the timed ones fastest first, then the rest
  size_t latest_count, timed_count;
  arena memory;
} study;

// The conditions are the winner's or, if that is NULL, the last trial's. Close it whatever the
// outcome.
kw_status study_open(study *s, db *d, const db_problem *problem, const db_winner *winner);
void study_close(study *s);

// The causes of failure, the commonest first.
json_t *study_failures(const study *s);
// The parameters that vary, those that matter most first. With algorithms, those of `config`'s.
// If `heat` is not NULL, it gets the best time at each pair of values of the first two, or null.
json_t *study_parameters(const study *s, const char *config, json_t **heat);
// Times against the seconds spent tuning: each new best, and a sample of all.
json_t *study_progress(const study *s);
// A histogram of the times.
json_t *study_spread(const study *s);

#endif
