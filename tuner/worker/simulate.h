// One run for Oclgrind to watch. Its buffers have no guards and no poison, which would hide from
// Oclgrind what is out of bounds and what is unwritten.
#ifndef KWHET_TUNER_WORKER_SIMULATE_H
#define KWHET_TUNER_WORKER_SIMULATE_H

#include "tuner/worker/worker.h"

// The config that stands for the template's reference.
#define SIMULATE_REFERENCE "reference"

void simulate(worker *w, const message *job, message *done);

#endif
