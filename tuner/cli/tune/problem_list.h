// The templates and shapes that one `kwhet tune` names, all checked before any is tuned.
#ifndef KWHET_TUNER_CLI_TUNE_PROBLEM_LIST_H
#define KWHET_TUNER_CLI_TUNE_PROBLEM_LIST_H

#include "base/hash_index.h"
#include "tuner/cli/context.h"
#include "tuner/engine/problem.h"

typedef struct {
  gen_template template;
  user_data data;
} loaded_template;

typedef struct {
  loaded_template **templates;
  tune_problem *problems;  // those of one template are together
  size_t template_count, count;
  hash_index listed;  // the problems, by template and shape
  double seconds;     // for tuning them all, or infinite; the caller sets it
  size_t asked_for;   // the shapes and ranges that share that time
  arena memory;
} problem_list;

// The kernels given, or all built-ins; at the shapes given, listed in a file or inferred from data,
// or their typical ones. Fills a zeroed list, which is to be freed whatever the outcome.
kw_status problem_list_make(problem_list *list, const context *c, const invocation *given);
void problem_list_free(problem_list *list);

#endif
