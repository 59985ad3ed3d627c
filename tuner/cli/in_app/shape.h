// Tuning one kernel at one shape for an application: in full, or a step of it in the background.
#ifndef KWHET_TUNER_CLI_IN_APP_SHAPE_H
#define KWHET_TUNER_CLI_IN_APP_SHAPE_H

#include "tuner/cli/in_app/link.h"

// The context has only the database's path so far.
kw_status tune_shape(app_link *app, context *c);

#endif
