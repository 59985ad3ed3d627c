// What `kwhet tune` settles before a plain kernel is rewritten. It is noted among the template's
// files, so that the workers, and later the library, keep to it too.
#ifndef KWHET_TUNER_CLI_CHECK_REVIEW_H
#define KWHET_TUNER_CLI_CHECK_REVIEW_H

#include "tuner/cli/context.h"
#include "tuner/engine/problem.h"

// Runs the kernel as written under Oclgrind, if that is installed, at small shapes like the
// problem's. A finding is printed, and keeps the kernel from being rewritten. With `is_exact`, no
// variant may reorder an item's arithmetic.
kw_status review_kernel(const context *c, const tune_problem *problem, bool is_exact);

#endif
