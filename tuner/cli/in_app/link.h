// The helper's dealings with its application, and with the helpers of other applications.
#ifndef KWHET_TUNER_CLI_IN_APP_LINK_H
#define KWHET_TUNER_CLI_IN_APP_LINK_H

#include "base/os/helper.h"
#include "base/os/machine_lock.h"
#include "runtime/tuning_protocol.h"
#include "tuner/cli/context.h"

typedef struct {
  channel channel;
  tuning_request request;
  tuning_reply reply;
  bool is_busy;      // the application may be using the device
  bool is_outdated;  // that became known while the engine was timing as if it were not
  double started;    // the engine's work
} app_link;

// Sends `reply` with this news and text.
void app_send(app_link *app, tuning_news news, const char *text);
// A request for the engine, without its problems and limits. The engine stops at once if the helper
// is dismissed or `is_outdated` is set.
tune_request app_engine_request(app_link *app, const context *c);

// Waits until no other application is tuning the problem, and keeps others from it until the lock
// is closed. Fails if the helper is dismissed meanwhile.
kw_status app_take_problem(app_link *app, const context *c, uint64_t problem, machine_lock *lock,
                           bool *has_waited);

#endif
