// Tuning a running program's launches as its layer records them, the longest first.
#ifndef KWHET_TUNER_CLI_IN_APP_LAUNCHES_H
#define KWHET_TUNER_CLI_IN_APP_LAUNCHES_H

#include "tuner/cli/in_app/link.h"

// The context has only the database's path so far. It returns once the helper is dismissed, or
// after a failure.
kw_status tune_launches(app_link *app, context *c);

#endif
