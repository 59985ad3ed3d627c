// The one summary that ends a tuning of every built-in.
#ifndef KWHET_TUNER_TUNE_OVERVIEW_H
#define KWHET_TUNER_TUNE_OVERVIEW_H

#include <jansson.h>

// Prints a campaign's results to standard output. `shapes` counts those that were not begun too.
void overview_print(const json_t *results, size_t shapes, double seconds);

#endif
