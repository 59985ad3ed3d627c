// The third stage: trials, whose results go to the log.
#ifndef KWHET_TUNER_ENGINE_STAGES_EXPLORE_H
#define KWHET_TUNER_ENGINE_STAGES_EXPLORE_H

#include "tuner/engine/stages/stage.h"

// Tries what the search picks, until it ends or only the finals' time is left.
kw_status explore_space(stage_context *c, search *s);
// Tries those of the valid configurations that have no result yet.
kw_status explore_list(stage_context *c, const char *const *configs, size_t count);

#endif
