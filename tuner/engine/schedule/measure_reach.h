// Finding how far from its own shape a winner stays ahead of the default.
#ifndef KWHET_TUNER_ENGINE_SCHEDULE_MEASURE_REACH_H
#define KWHET_TUNER_ENGINE_SCHEDULE_MEASURE_REACH_H

#include "tuner/engine/stages/pipeline.h"

// Sets the winner's reach to what could be measured by the deadline, and stores it. `in->problem`
// gives only the template and its data.
kw_status measure_reach(const pipeline_input *in, db_winner *winner);

#endif
