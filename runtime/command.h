// Having the kwhet command tune something, from inside an application.
#ifndef KWHET_RUNTIME_COMMAND_H
#define KWHET_RUNTIME_COMMAND_H

#include "base/os/helper.h"
#include "runtime/device.h"
#include "runtime/tuning_protocol.h"

// The seconds of tuning that one run of an application gets in the background, unless it says.
enum { USUAL_BACKGROUND_SECONDS = 300 };

// Whether $KWHET_TUNE asks for tuning in the background. If so, `seconds` gets its budget. A value
// that means nothing is mentioned under KWHET_LOG, and is otherwise ignored.
bool command_is_wanted(double *seconds);
// Finds $KWHET_COMMAND, else the command beside this library, else the one on the search path.
// Fills a zeroed `out`, which is to be closed whatever the outcome.
kw_status command_find(helper_program *out);

// These fill in parts of a request. `device` may be NULL.
kw_status request_set_place(tuning_request *r, const char *db_path, const device_info *device);
kw_status request_set_problem(tuning_request *r, const char *kernel, const char *shape);

// Starts the command and gives it the request. After a success, call helper_stop.
kw_status command_start(const helper_program *program, const tuning_request *request, helper *out);
// Waits for a reply. Fails if the command has gone.
kw_status command_receive(const helper *h, tuning_reply *reply);

typedef enum { WATCHER_GOES_ON, WATCHER_SEES_USE, WATCHER_CANCELS } watcher_verdict;
// Is called about ten times a second with the latest reply, which is never the last one.
typedef watcher_verdict command_watcher(void *context, const tuning_reply *latest);

// Runs one request to its end, and gives its status. `last` is TUNING_ENDED if the command
// answered.
kw_status command_run(const helper_program *program, const tuning_request *request,
                      command_watcher *watch, void *context, tuning_reply *last);

#endif
