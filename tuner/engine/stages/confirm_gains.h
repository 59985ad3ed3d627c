// While another program has one of a CPU's cores, a variant that uses few of them seems to gain on
// the default, in every round of a survey. Such a gain would vouch for the variant at nearby
// shapes.
#ifndef KWHET_TUNER_ENGINE_STAGES_CONFIRM_GAINS_H
#define KWHET_TUNER_ENGINE_STAGES_CONFIRM_GAINS_H

#include "tuner/engine/stages/survey.h"

// On a CPU, surveys once more each point at which a configuration did much better than at the
// nearest other point, and keeps the lesser ratios. If the time has run out, such a gain is cut to
// what would have been no surprise.
kw_status confirm_gains(const pipeline_input *in, const char *const *configs, size_t config_count,
                        survey_point *points, size_t count);

#endif
