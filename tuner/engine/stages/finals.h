// The fourth stage, from the trials' times to a winner. The fastest few variants, the default and
// the previous winner are built as an application builds them, and timed in interleaved rounds. The
// one that wins must then pass on hard data, at its own shape and at ragged and tiny ones, and on
// the user's data. If it fails there, the finals are held again without it.
#ifndef KWHET_TUNER_ENGINE_STAGES_FINALS_H
#define KWHET_TUNER_ENGINE_STAGES_FINALS_H

#include "tuner/engine/stages/prepare.h"
#include "tuner/engine/stages/stage.h"

typedef struct {
  size_t winner;  // its entry in the log, or NO_ENTRY
  timing time;
  const db_winner *previous;  // the one that was stored before, or NULL
  double default_ms;          // 0 if the default failed
  double reference_ms;        // 0 if it was not timed with them
  bool kept_previous, checked_only_here;
  bool was_finished;     // there were none, since the stored winner stands
  bool previous_missed;  // trouble that may pass kept the stored winner out of the finals
  bool previous_failed;  // the stored winner has now been found wrong or broken
  const char *unstored;  // NULL, or why the stored winner is to stay in this one's place
} finals_outcome;

kw_status run_finals(stage_context *c, const baselines *against, finals_outcome *out);

#endif
