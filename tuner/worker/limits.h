// Measuring a device's bandwidth, its rates of arithmetic, and the cost of a launch.
#ifndef KWHET_TUNER_WORKER_LIMITS_H
#define KWHET_TUNER_WORKER_LIMITS_H

#include "tuner/worker/worker.h"

// Adds gbps, gflops, gflops_f64 and launch_ms, or nothing if the device cannot run the kernel.
void limits_measure(worker *w, message *done);

#endif
