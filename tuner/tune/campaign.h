// Working through an agenda: sharing out the time, tuning each shape, and then trying each
// template's winners at the shapes around theirs.
#ifndef KWHET_TUNER_TUNE_CAMPAIGN_H
#define KWHET_TUNER_TUNE_CAMPAIGN_H

#include <jansson.h>

#include "tuner/tune/agenda.h"
#include "tuner/tune/tuning.h"

typedef struct {
  // Set by the owner:
  db *database;
  agenda agenda;
  tuning_options options;
  pool pool;
  double deadline;
  json_t *results;  // gets an object for each shape; if NULL, summaries are printed

  size_t begun, winners;  // counts of the agenda's shapes
} campaign;

kw_status campaign_run(campaign *c);

#endif
