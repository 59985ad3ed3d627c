// Timing some configurations against the default, at shapes that they were not tuned for. Each is
// verified there too, and a wrong answer or a crash is stored as its trial at that shape.
#ifndef KWHET_TUNER_ENGINE_STAGES_SURVEY_H
#define KWHET_TUNER_ENGINE_STAGES_SURVEY_H

#include "tuner/engine/stages/pipeline.h"

enum { SURVEY_MOST_CONFIGS = JOB_MOST_ITEMS - 1 };

typedef struct {
  const char *shape;
  // Each configuration's speed over the default's. It is 0 if that failed, and NaN if it does not
  // apply here or was not measured.
  double ratios[SURVEY_MOST_CONFIGS];
  bool is_confirmed;  // by confirm_gains
} survey_point;

// `in->problem` gives only the template and its data. What is not done by the deadline, or by a
// request to stop, is left unmeasured.
kw_status survey(const pipeline_input *in, const char *const *configs, size_t config_count,
                 survey_point *points, size_t count);

#endif
