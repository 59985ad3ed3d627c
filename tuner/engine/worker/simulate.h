// One run for Oclgrind to watch. Its buffers have no guards and no poison, which would hide from
// Oclgrind what is out of bounds and what is unwritten.
#ifndef KWHET_TUNER_ENGINE_WORKER_SIMULATE_H
#define KWHET_TUNER_ENGINE_WORKER_SIMULATE_H

#include "tuner/engine/worker/context.h"

// The output's list of buffers is in `memory`.
void simulate(worker *w, const worker_job *job, arena *memory, job_output *output);

#endif
