// Measuring a device's bandwidth, its rates of arithmetic, and the cost of a launch.
#ifndef KWHET_TUNER_ENGINE_WORKER_LIMITS_H
#define KWHET_TUNER_ENGINE_WORKER_LIMITS_H

#include "tuner/engine/worker/context.h"

// Sets the output's limits, or leaves them 0 if the device cannot run the kernel.
void limits_measure(worker *w, job_output *output);

#endif
