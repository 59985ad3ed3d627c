// Choosing few of the winners that were found in a range, so that one of them is about the fastest
// at each of its shapes.
#ifndef KWHET_TUNER_ENGINE_SCHEDULE_COVER_RANGE_H
#define KWHET_TUNER_ENGINE_SCHEDULE_COVER_RANGE_H

#include "tuner/engine/stages/pipeline.h"

// `results` are those of the range of `in->problem`. Each winner that is needed gets its reach. The
// others are marked as spare, and dropped from the database unless their shapes had winners before.
kw_status cover_range(const pipeline_input *in, tune_result *results, size_t count);

#endif
