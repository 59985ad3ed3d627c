// The one summary that ends a tuning of every built-in.
#ifndef KWHET_TUNER_TUNE_OVERVIEW_H
#define KWHET_TUNER_TUNE_OVERVIEW_H

#include <jansson.h>

// Prints a campaign's results to standard output.
void overview_print(const json_t *results, double seconds);

#endif
