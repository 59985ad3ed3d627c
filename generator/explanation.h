// What a template says of one of its variants.
#ifndef KWHET_GENERATOR_EXPLANATION_H
#define KWHET_GENERATOR_EXPLANATION_H

#include "generator/template.h"

typedef struct {
  const char *summary;  // what the variant does; NULL if the template does not say
  bool reorders;        // it does an item's arithmetic in another order than the reference
  const char **notes;   // on what could not be done
  size_t note_count;
  named_text *steps;  // the source after each step of its making, if those were asked for
  size_t step_count;
  arena memory;
} gen_explanation;

// Fills a zeroed one. Free its `memory` whatever the outcome.
kw_status gen_explain(gen_template *t, const char *shape, const char *config, bool wants_steps,
                      gen_explanation *out);

#endif
