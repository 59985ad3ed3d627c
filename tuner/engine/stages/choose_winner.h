// Selecting the finalists, and the winner among them. An item's tag is its entry in the log.
#ifndef KWHET_TUNER_ENGINE_STAGES_CHOOSE_WINNER_H
#define KWHET_TUNER_ENGINE_STAGES_CHOOSE_WINNER_H

#include "tuner/engine/stages/trial_log.h"

// Adds an entry to the finals, unless it is NO_ENTRY, is in already, or has failed. A slow one
// keeps the time of its trial, if it is the reference or cannot win.
void enter_finalist(job *finals, const trial_log *log, size_t entry);
// Adds the `count` fastest entries, but none that is far behind the best.
void enter_fastest(job *finals, const trial_log *log, size_t count);
// Adds the variant that is the reference itself, if noise could have kept it from being the best.
// Otherwise a plain kernel's winner could be slower than the kernel as written.
void enter_reference(job *finals, const trial_log *log);

// The fastest of the timed finalists, or NULL if all failed. The previous winner stays, and
// `kept_previous` is set, if it is within the noise of that one. The winner's median is never above
// that of the default, `standard`.
const job_item *choose_winner(const job *finals, size_t standard, size_t previous,
                              bool *kept_previous);

#endif
