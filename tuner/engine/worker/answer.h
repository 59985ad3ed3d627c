// The right answer for a fixture's data, and comparing the written arrays with it.
#ifndef KWHET_TUNER_ENGINE_WORKER_ANSWER_H
#define KWHET_TUNER_ENGINE_WORKER_ANSWER_H

#include "tuner/engine/worker/fixture.h"

// Takes what the written arrays hold now as the right answer, unless the user has given one.
void answer_keep(fixture *f);
// The elements of argument `arg` that are further from the answer than `scale` times the tolerance.
mismatch answer_compare(fixture *f, size_t arg, unsigned scale);
// Whether the written arrays hold the right answer. If not, the error text says where.
bool answer_agrees(fixture *f);

// The workers of a tuner pass on answers that were slow to come by, through its temporary folder.
// It holds one answer for each `label`.
void answer_publish(const fixture *f, const char *label);
// Keeps the published answer, if there is one for this very shape and data.
bool answer_fetch(fixture *f, const char *label);

#endif
