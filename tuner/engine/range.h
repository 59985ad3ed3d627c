// Where to measure within a range of shapes.
#ifndef KWHET_TUNER_ENGINE_RANGE_H
#define KWHET_TUNER_ENGINE_RANGE_H

#include "tuner/engine/problem.h"

bool is_range(const char *shape);
// Spreads shapes that can be tuned over a range such as "m=1..8Ki,n=64". As many are to be searched
// as `seconds`, which may be infinite, are enough for. Fails if none can be tuned.
kw_status range_create(const tune_problem *like, const char *range, const device_info *device,
                       double seconds, arena *memory, shape_range *out);

#endif
