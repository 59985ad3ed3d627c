// The order in which a plan tries its candidates.
#ifndef KWHET_RUNTIME_RANKING_H
#define KWHET_RUNTIME_RANKING_H

#include "runtime/candidates.h"

typedef struct {
  candidate_list *list;
  db *database;  // may be NULL
  gen_template *template;
  const db_problem *here;
} ranking;

// Measures each candidate's distance from the shape, and makes all of them eligible.
kw_status ranking_start(const ranking *r);
// The best candidate that has not been passed over, or NULL. If measurements put it ahead of a
// nearer one, `outdone` is that one.
kw_status ranking_next(const ranking *r, candidate **best, const candidate **outdone);

#endif
