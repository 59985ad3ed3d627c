// The clock behind a sampler: it runs a variant on the device.
#ifndef KWHET_TUNER_WORKER_STOPWATCH_H
#define KWHET_TUNER_WORKER_STOPWATCH_H

#include "tuner/measure/sampling.h"
#include "tuner/worker/runner.h"

typedef struct {
  runner *runner;
  int item;   // blamed while it runs
  bool cold;  // flush the caches before every call
} stopwatch;

// A sampler whose samples take about `batch_ms`. `watch` must outlive it.
sampler stopwatch_sampler(stopwatch *watch, double batch_ms);

#endif
