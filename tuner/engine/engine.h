// The tuning engine: a request goes in, progress is reported as it goes, and results come out.
// Winners and trials are stored in the request's database as they are found. It prints nothing.
#ifndef KWHET_TUNER_ENGINE_ENGINE_H
#define KWHET_TUNER_ENGINE_ENGINE_H

#include "tuner/engine/request.h"
#include "tuner/engine/result.h"

// Fills zeroed `results`, which hold what was finished even after a failure or a request to stop.
// They refer to the request's problems and device. It is defined in schedule/schedule.c.
kw_status engine_tune(const tune_request *request, tune_results *results);

#endif
