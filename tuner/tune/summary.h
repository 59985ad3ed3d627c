// What tuning one shape came to, for people and as JSON.
#ifndef KWHET_TUNER_TUNE_SUMMARY_H
#define KWHET_TUNER_TUNE_SUMMARY_H

#include <jansson.h>

#include "tuner/tune/tuning.h"

void summary_print(const tuning *t);
json_t *summary_json(const tuning *t);
// On standard error, what should make a reader doubt the result.
void summary_warn(const tuning *t);

#endif
