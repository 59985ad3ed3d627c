// Winners and failures, as several commands show them.
#ifndef KWHET_TUNER_CLI_RESULTS_H
#define KWHET_TUNER_CLI_RESULTS_H

#include "tuner/engine/measure/roofline.h"
#include "tuner/formats/json.h"

json_t *json_problem(const db_problem *problem);
json_t *json_winner(const db_winner *winner);
// With a sentence that explains it; null if it is not known.
json_t *json_roofline(const roofline *r, const db_winner *winner);

// A hash of a failure's first line without its numbers, so that failures with one cause match.
uint64_t cause_of(const char *detail);

#endif
