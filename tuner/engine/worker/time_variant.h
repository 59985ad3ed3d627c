// Where times are measured: a variant is run on the device, with a clock around it.
#ifndef KWHET_TUNER_ENGINE_WORKER_TIME_VARIANT_H
#define KWHET_TUNER_ENGINE_WORKER_TIME_VARIANT_H

#include "tuner/engine/measure/sampling.h"
#include "tuner/engine/worker/runner.h"

// What timing with cold caches needs. A zeroed one is set up at its first use.
typedef struct {
  cl_command_queue profiled;
  guarded sweep;  // reading it pushes everything else out of the caches
} cold_timer;

typedef struct {
  runner *runner;
  int item;          // blamed while it runs
  cold_timer *cold;  // NULL to leave the caches warm
} variant_timer;

// A sampler whose samples take about `batch_ms`. `timer` must outlive it.
sampler variant_sampler(variant_timer *timer, double batch_ms);

#endif
