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
  bool is_heard;  // the last reply has been read
  bool is_busy;   // the application may be using the device
  // The engine's request must be made anew: the application has begun to use the device, or this is
  // the background and someone waits for the same problem.
  bool is_outdated;
  double started, waited;  // the second is the time spent waiting for other applications
  // The problem's locks. One is among tunings in the background, and one among those that are
  // waited for, to which the former give way.
  machine_lock background_lock, foreground_lock;
} app_link;

// Sends `reply` with this news and text.
void app_send(app_link *app, tuning_news news, const char *text);
// A request for the engine, without its problems and limits. The engine stops at once if the helper
// is dismissed or `is_outdated` is set.
tune_request app_engine_request(app_link *app, const context *c);

// Waits until no other application is tuning the problem, and keeps others from it. Fails if the
// helper is dismissed meanwhile. After a success, call app_leave_problem.
kw_status app_take_problem(app_link *app, const context *c, uint64_t problem);
// For after `is_outdated`. Waits likewise while the problem is tuned in the foreground.
kw_status app_give_way(app_link *app);
void app_leave_problem(app_link *app);

#endif
