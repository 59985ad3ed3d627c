// What came of tuning a program: a row for each kind of launch.
#ifndef KWHET_TUNER_CLI_PROGRAM_OUTCOMES_H
#define KWHET_TUNER_CLI_PROGRAM_OUTCOMES_H

#include "tuner/cli/program/record.h"
#include "tuner/engine/result.h"

typedef struct {
  const captured_kind *kind;
  tune_results results;  // one if it was tuned
  const char *reason;    // otherwise why not; NULL if it took too little time to be worth it
} kind_outcome;

void outcomes_print(const recorded_program *r, const kind_outcome *all);
void outcomes_print_json(const context *c, const recorded_program *r, const kind_outcome *all);

#endif
