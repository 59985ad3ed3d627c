// Working through an agenda: sharing out the time, tuning each shape, and then trying each
// template's winners at the shapes around theirs.
#ifndef KWHET_TUNER_TUNE_CAMPAIGN_H
#define KWHET_TUNER_TUNE_CAMPAIGN_H

#include <jansson.h>

#include "tuner/cli/format.h"
#include "tuner/tune/agenda.h"
#include "tuner/tune/prospects.h"
#include "tuner/tune/tuning.h"

typedef struct {
  // Set by the owner:
  db *database;
  agenda agenda;
  tuning_options options;
  pool pool;
  double deadline;
  bool weighs;       // part of the time is kept for the shapes where a gain is likely
  bool begins_all;   // even past the deadline
  bool prints_each;  // shape's summary, to standard output
  json_t *results;   // an array, which gets an object for each shape that is begun

  prospect *prospects;  // likewise
  figure started_at;
} campaign;

kw_status campaign_run(campaign *c);

// For visits.c.
tuning campaign_tuning(campaign *c, const agenda_item *item, const gen_problem *problem,
                       double deadline);

#endif
