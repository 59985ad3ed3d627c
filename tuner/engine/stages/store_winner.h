// The last stage: storing the winner, with what lets an application start quickly.
#ifndef KWHET_TUNER_ENGINE_STAGES_STORE_WINNER_H
#define KWHET_TUNER_ENGINE_STAGES_STORE_WINNER_H

#include "tuner/engine/stages/finals.h"

// Stores it with its template, its source and its binary. A binary only saves time, so failing to
// get one is just a warning. If it must give way to the stored winner, `finals->unstored` says why.
kw_status store_winner(stage_context *c, const db_winner *winner, finals_outcome *finals);

#endif
