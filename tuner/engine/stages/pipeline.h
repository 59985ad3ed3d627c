// The stages of tuning one problem, in their order: prepare, run the reference, explore, hold the
// finals, and store the winner.
#ifndef KWHET_TUNER_ENGINE_STAGES_PIPELINE_H
#define KWHET_TUNER_ENGINE_STAGES_PIPELINE_H

#include "tuner/engine/pool/pool.h"

typedef struct {
  const tune_request *request;
  pool *pool;
  const tune_problem *problem;
  double deadline;  // for all the stages, by the engine's clock; may be infinite
  arena *memory;    // gets the result's texts
} pipeline_input;

typedef struct {
  const char *trials_since;  // as for trial_log_open
  bool remeasure_limits;     // of the device, even if they are stored
} search_options;

// What more time for the same problem could be expected to give.
typedef struct {
  double hope;            // from search_hope
  double finals_seconds;  // what its finals would take again
} search_outlook;

// Searches the problem's space.
kw_status pipeline_search(const pipeline_input *in, search_options options, tune_result *result,
                          search_outlook *outlook);
// Tries only the given configurations, and holds finals only if one of them beats the stored
// winner. `is_replaced` is set, and `result` filled, if another variant is the winner after that.
kw_status pipeline_challenge(const pipeline_input *in, const char *const *configs, size_t count,
                             tune_result *result, bool *is_replaced);

#endif
