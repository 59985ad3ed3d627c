// The results of tuning, as text and as JSON.
#ifndef KWHET_TUNER_CLI_TUNE_SUMMARY_H
#define KWHET_TUNER_CLI_TUNE_SUMMARY_H

#include "tuner/engine/result.h"
#include "tuner/formats/json.h"

// To standard output.
void summary_print(const tune_result *r);
// The gist, to standard error.
void summary_print_line(const tune_result *r);
// On standard error, any reason to distrust the result.
void summary_warn(const tune_result *r);
// The winners that are kept for the range of `problem`, from those of its `count` results.
void summary_print_cover(const tune_problem *problem, const tune_result *results, size_t count);
json_t *summary_json(const tune_result *r);

// One table of all the results, to standard output. `shapes` counts those that were not begun too.
void overview_print(const tune_results *results, size_t shapes, double seconds);

#endif
