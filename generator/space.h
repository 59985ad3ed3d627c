// A constrained space of configurations. It knows nothing of where its constraints come from.
//
// A space is a union of branches, one for each algorithm. A branch allows some of each parameter's
// values and has its own constraints.
#ifndef KWHET_GENERATOR_SPACE_H
#define KWHET_GENERATOR_SPACE_H

#include <stdint.h>

#include "base/arena.h"
#include "base/text.h"

enum { SPACE_MOST_PARAMS = 64, SPACE_ABSENT = 0xffff };

// The position of each parameter's value, or SPACE_ABSENT if the algorithm lacks the parameter.
// Entries past the last parameter are 0.
typedef struct {
  uint16_t at[SPACE_MOST_PARAMS];
} point;

typedef struct {
  const char *name;
  const char **texts;  // each value as JSON
  double *numbers;     // each value, or NaN if it is not a number
  size_t count;
} space_param;

typedef struct {
  uint16_t *values;
  size_t count;
} space_values;

typedef struct {
  const char *where;
  int32_t root;  // of the decision tree that caches its answers; see verdicts.c
  uint64_t rejections;
} space_constraint;

typedef struct {
  space_values *allowed;  // for each parameter
  space_constraint *constraints;
  size_t constraint_count;
} space_branch;

// What a constraint says about a point, and the parameters that it read to say so, in order.
typedef struct {
  bool holds;
  uint8_t reads[SPACE_MOST_PARAMS];
  size_t read_count;
  uint64_t effort;  // what the answer took; see SPACE_EFFORT
} space_verdict;

typedef kw_status space_judge(void *context, size_t branch, size_t constraint, const point *p,
                              space_verdict *verdict);

typedef struct {
  space_param *params;
  space_branch *branches;  // with more than one, the first parameter's value picks the branch
  size_t param_count, branch_count;
  space_judge *judge;
  void *context;
  int32_t *nodes;
  size_t node_count, node_capacity;
  uint64_t effort;  // spent on constraints so far; see SPACE_EFFORT
  arena memory;
} space;

// Work is counted and not timed, so that giving up is repeatable. This much takes about a second.
#define SPACE_EFFORT UINT64_C(100000000)

// Starts a space of one branch, whose parameters are then given one by one. False if memory runs
// out.
bool space_start_plain(space *s, size_t param_count, size_t constraint_count, space_judge *judge,
                       void *context);
// The branch allows all of the parameter's values.
bool space_set_param(space *s, size_t index, space_param param);
void space_free(space *s);
uint64_t point_hash(const space *s, const point *p);
size_t space_branch_of(const space *s, const point *p);
// The number of a branch's points before constraints.
double space_branch_size(const space *s, size_t branch);
// Whether the branch of `p` allows each of its values, and its constraints hold.
kw_status space_contains(space *s, const point *p, bool *contained);
// Appends the configuration as a JSON object.
void space_config(const space *s, const point *p, text *json);

#endif
