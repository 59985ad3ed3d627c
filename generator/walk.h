// Visiting a space's valid points in order, without listing the invalid ones.
#ifndef KWHET_GENERATOR_WALK_H
#define KWHET_GENERATOR_WALK_H

#include "generator/space.h"

typedef enum { WALK_FOUND, WALK_DONE, WALK_OUT_OF_EFFORT } walk_outcome;

typedef struct {
  space *space;
  size_t branch;
  point at;      // the point found
  size_t depth;  // how many of its parameters are settled
  bool started;
  uint16_t origin[SPACE_MOST_PARAMS], step[SPACE_MOST_PARAMS];
} walk;

// Starts a walk over one branch. Values are tried outwards from those of `origin`, or from the
// first if that is NULL.
void walk_start(walk *w, space *s, size_t branch, const point *origin);
// Moves to the next valid point. After WALK_OUT_OF_EFFORT, another call resumes the walk.
kw_status walk_next(walk *w, uint64_t effort, walk_outcome *outcome);

// Counts the valid points, or sets `count` to -1 if that takes more than `effort`.
kw_status space_count(space *s, uint64_t effort, double *count);

#endif
