// Checks a caller's arguments against a problem.
#ifndef KWHET_RUNTIME_ARGUMENTS_H
#define KWHET_RUNTIME_ARGUMENTS_H

#include <kwhet.h>

#include "generator/problem.h"

// Count, scalar sizes, buffer sizes, and that nothing written overlaps anything else.
kw_status arguments_check(const gen_problem *problem, size_t count, const kwhet_arg *args);

#endif
