// Judging a variant that reorders sums. Its answer differs from the reference's, and is usually the
// better one, so both are compared with the template's `precise` answer.
#ifndef KWHET_TUNER_ENGINE_WORKER_ACCURACY_H
#define KWHET_TUNER_ENGINE_WORKER_ACCURACY_H

#include "tuner/engine/worker/runner.h"

// For a variant that has just run, and has disagreed with the reference: whether it reorders, and
// its worst and RMS errors are at most twice the reference's, plus a rounding. Whole numbers must
// still agree. If not, the error text says more than before. The outputs may be overwritten.
bool accuracy_forgives(const runner *r);

#endif
