// The second stage: running the reference, while the other workers get ready.
#ifndef KWHET_TUNER_ENGINE_STAGES_RUN_REFERENCE_H
#define KWHET_TUNER_ENGINE_STAGES_RUN_REFERENCE_H

#include "tuner/engine/stages/stage.h"

typedef struct {
  const char *default_config;
  bool remeasure_limits;  // of the device, even if they are stored
  // Also run the reference at the tiny shapes where a winner is checked, so that a fault there does
  // not show only after a whole search.
  bool at_tiny_shapes;
} reference_options;

typedef struct {
  bool finished;      // false if a stop was requested first
  const job *limits;  // NULL, or a job that is measuring the device's limits
} reference_outcome;

// Sets the reference's costs in the context, and any blindness. Only the reference itself is waited
// for. The other jobs go on beside the next stage, and are in `memory`.
kw_status run_reference(stage_context *c, reference_options options, arena *memory,
                        reference_outcome *out);
// Stores the limits, if their job succeeded.
kw_status store_limits(const stage_context *c, const reference_outcome *outcome);

#endif
