// What tuning one shape came to, for people and as JSON.
#ifndef KWHET_TUNER_TUNE_SUMMARY_H
#define KWHET_TUNER_TUNE_SUMMARY_H

#include <jansson.h>

#include "tuner/tune/tuning.h"

void summary_print(const tuning *t);
// The gist, to standard error.
void summary_print_line(const tuning *t);
// These set `*out` whatever the outcome. The second has only the fields of a winner.
kw_status summary_json(const tuning *t, json_t **out);
kw_status summary_winner(const tuning *t, json_t **out);
// On standard error, what should make a reader doubt the result.
void summary_warn(const tuning *t);

#endif
