// The words that tell why a plan got its variant.
#ifndef KWHET_RUNTIME_EXPLAIN_H
#define KWHET_RUNTIME_EXPLAIN_H

#include "runtime/candidates.h"

// For a plan at `shape` that got this winner.
void explain_winner(const candidate *chosen, const char *shape, const char **origin, text *why);
// Follows the words for the default, which went before this winner.
void explain_lack_of_reach(const candidate *outranked, text *why);

#endif
