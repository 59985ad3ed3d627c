// When a problem's stored winner stands: without a search, or against a new winner.
#ifndef KWHET_TUNER_ENGINE_STAGES_KEEP_WINNER_H
#define KWHET_TUNER_ENGINE_STAGES_KEEP_WINNER_H

#include "tuner/engine/stages/finals.h"

// Whether the request leaves the problem as it is. A busy request has nothing to add to a winner
// that was timed in quiet, and a quiet one is never content with a busy winner.
kw_status problem_is_finished(stage_context *c, prepared_problem *prepared, bool *is_finished);
// Whether the request is busy, and the winner that is stored now was timed in quiet and still
// holds.
kw_status stored_winner_is_protected(const stage_context *c, const finals_outcome *finals,
                                     bool *is_protected);

#endif
