// Winners and failures, as several commands show them.
#ifndef KWHET_TUNER_CLI_RESULTS_H
#define KWHET_TUNER_CLI_RESULTS_H

#include "generator/explanation.h"
#include "tuner/engine/measure/roofline.h"
#include "tuner/formats/json.h"

json_t *json_problem(const db_problem *problem);
json_t *json_winner(const db_winner *winner);
// With a sentence that explains it; null if it is not known.
json_t *json_roofline(const roofline *r, const db_winner *winner);

// Null if the template does not explain its variants.
json_t *json_explanation(const gen_explanation *e);
// Prints that: what the variant does after `label`, and the notes after `note_label`.
void explanation_print(const json_t *explanation, const char *label, const char *note_label);

// A hash of a failure's first line without its numbers, so that failures with one cause match.
uint64_t cause_of(const char *detail);

#endif
