// Looking for mistakes in a template, in two passes over the same kind of cases: one under
// Oclgrind, and one on the device against the reference.
#ifndef KWHET_TUNER_CLI_CHECK_CHECK_H
#define KWHET_TUNER_CLI_CHECK_CHECK_H

#include "tuner/cli/context.h"
#include "tuner/engine/pool/pool.h"

#include <jansson.h>
#include <stdio.h>

typedef struct {
  const char *shape, *config;
} check_case;

// Start with a zeroed one. Call check_pass_close afterwards, even after a failure.
typedef struct {
  // Set by the owner:
  const invocation *given;
  json_t *findings;  // of both passes
  json_t *notes;     // on what could not be checked
  size_t most_size;  // of the product of a shape's sizes
  context context;   // a copy, with the device as the template is to see it

  gen_template template;
  user_data data;
  pool pool;
  check_case *cases;  // those of one shape are together
  size_t count, completed;
  arena memory;
} check_pass;

// Loads the template and picks the cases. The reference is one of them only if `is_simulated`.
kw_status check_pass_open(check_pass *p, bool is_simulated);
void check_pass_close(check_pass *p);
kw_status check_on_device(check_pass *p);
kw_status check_under_oclgrind(check_pass *p);

// Takes `finding`, and adds it with its case, unless one with the same `cause` is there.
void findings_add(json_t *findings, json_t *finding, uint64_t cause, const check_case *c);
void findings_print(const json_t *findings, FILE *to);

// Turns each report in Oclgrind's log into a finding. `simulated` is that run's output.
void oclgrind_explain(check_pass *p, const char *log, const job_output *simulated,
                      const check_case *c);

#endif
