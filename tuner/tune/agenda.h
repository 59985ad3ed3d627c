// The templates and shapes of one `kwhet tune`, all checked before any is tuned.
#ifndef KWHET_TUNER_TUNE_AGENDA_H
#define KWHET_TUNER_TUNE_AGENDA_H

#include "generator/problem.h"
#include "tuner/cli/context.h"

typedef struct {
  gen_template template;
  supplies data;
} agenda_subject;

typedef struct {
  gen_template *template;
  const supplies *data;
  gen_problem problem;
} agenda_item;

typedef struct {
  agenda_subject **subjects;
  agenda_item *items;  // those of one template are together
  size_t subject_count, count;
} agenda;

// The kernels given, or all built-ins; at the shapes given, listed in a file or inferred from data,
// or their typical ones. Fills a zeroed agenda, which is to be freed whatever the outcome.
kw_status agenda_make(agenda *a, const context *c, const invocation *given);
void agenda_free(agenda *a);

#endif
