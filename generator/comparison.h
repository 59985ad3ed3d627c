// Running a template's own comparison of an output with the reference's.
#ifndef KWHET_GENERATOR_COMPARISON_H
#define KWHET_GENERATOR_COMPARISON_H

#include "generator/problem.h"

typedef enum { GEN_GOT, GEN_WANTED } gen_side;

// Copies all of argument `arg`, as the variant or the reference left it, to `into`.
typedef void gen_array_reader(void *context, size_t arg, gen_side side, void *into);

// If the two sides of argument `arg` do not agree, the error text says why. Other arguments are
// read only if the comparison asks for them.
kw_status gen_compare(gen_template *t, const gen_problem *problem, size_t arg,
                      gen_array_reader *read, void *context, bool *agrees);

#endif
