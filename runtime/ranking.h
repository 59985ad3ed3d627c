// The order in which a plan tries its candidates.
#ifndef KWHET_RUNTIME_RANKING_H
#define KWHET_RUNTIME_RANKING_H

#include "runtime/candidates.h"

typedef struct {
  candidate_list *list;
  db *database;  // may be NULL
  gen_template *template;
  const db_problem *here;
  bool has_gains;
} ranking;

// Measures each candidate's distance from the shape, and makes all of them eligible.
kw_status ranking_start(ranking *r);
// The best candidate that has not been passed over, or NULL.
kw_status ranking_next(ranking *r, candidate **best);
// Whether a candidate that ranking_next gave is a better guess than the template's default.
bool ranking_beats_default(const candidate *c);

#endif
