// Testing the test: whether comparing with a fixture's answer could fail at all. Where it could
// not, these are false, and the error text names the argument and the generators to change.
#ifndef KWHET_TUNER_ENGINE_WORKER_SENSITIVITY_H
#define KWHET_TUNER_ENGINE_WORKER_SENSITIVITY_H

#include "tuner/engine/worker/reference.h"

// The comparison rejects doing nothing, and an answer that is off by a tenth.
bool rejects_near_misses(fixture *f);
// It rejects the answer for other inputs. That takes calls of `reference`, which is NULL if the
// user has given the answer.
bool rejects_other_answers(fixture *f, reference_run *reference);

#endif
