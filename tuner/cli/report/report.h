// A report is gathered as JSON, which every format but T4 then prints in its own way.
#ifndef KWHET_TUNER_CLI_REPORT_REPORT_H
#define KWHET_TUNER_CLI_REPORT_REPORT_H

#include <jansson.h>

#include "tuner/cli/context.h"
#include "tuner/cli/staleness.h"

typedef enum {
  DEPTH_PROBLEMS,  // only the selection
  DEPTH_WINNERS,   // reads no trials of a shape that has a winner
  DEPTH_TRIALS,
  DEPTH_CHARTS,
} report_depth;

typedef struct {
  // Set by the owner:
  const invocation *given;
  context *context;
  report_depth depth;
  uint64_t top;

  db_problem *problems;  // those that the filters select
  db_winner *winners;
  size_t problem_count, winner_count;
  staleness_checker *checker;
  json_t *json;
} report;

// Start with a zeroed report. Call report_close afterwards, even after a failure.
kw_status report_select(report *r);
kw_status report_gather(report *r);
void report_close(report *r);
// Whether `words` is in the name of the problem's device or driver, or starts its device_id.
bool report_names_device(const char *words, const db_problem *problem);
// NULL if it has none.
const db_winner *report_winner_of(const report *r, const db_problem *problem);

// For report_gather. The first two add to the object of one winner.
kw_status report_add_limit(report *r, const db_winner *w, json_t *entry);
kw_status report_add_source(report *r, const db_winner *w, json_t *entry);
kw_status report_add_comparison(report *r);

// These print to standard output.
kw_status report_as_table(report *r);
kw_status report_as_csv(report *r);
kw_status report_as_html(report *r);
kw_status report_as_t4(report *r);

#endif
