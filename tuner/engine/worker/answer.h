// The right answer for a fixture's data, and comparing the written arrays with it.
#ifndef KWHET_TUNER_ENGINE_WORKER_ANSWER_H
#define KWHET_TUNER_ENGINE_WORKER_ANSWER_H

#include "tuner/engine/worker/fixture.h"

// Takes what the written arrays hold now as the right answer, unless the user has given one.
void answer_keep(fixture *f);
// How many numbers of argument `arg` are further from the answer than `scale` times the tolerance.
// Unless `scale` is 0, a template's own comparison decides in place of that, for all or none.
size_t answer_mismatches(fixture *f, size_t arg, unsigned scale);
// Whether the written arrays hold the right answer. If not, the error text says where.
bool answer_agrees(fixture *f);

// The workers of a tuner pass on answers that were slow to come by, through its temporary folder.
// It holds one answer for each `label`.
void answer_publish(const fixture *f, const char *label);
// Keeps the published answer, if there is one for this very shape and data.
bool answer_fetch(fixture *f, const char *label);

#endif
