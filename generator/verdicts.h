// Judging whole and partial points by a space's constraints, asking each as seldom as possible.
#ifndef KWHET_GENERATOR_VERDICTS_H
#define KWHET_GENERATOR_VERDICTS_H

#include "generator/space.h"

typedef enum { VERDICT_OPEN, VERDICT_HOLDS, VERDICT_BROKEN } verdict;

// Judges all the points that share the first `settled` values of `p`. Its other values must be
// ones that the branch allows. The verdict is never open if all are settled.
kw_status verdict_of(space *s, size_t branch, const point *p, size_t settled, verdict *out);

#endif
