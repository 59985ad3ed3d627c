#include "tuner/cli/in_app/main.h"

#include "base/memory.h"
#include "base/os/system.h"
#include "tuner/cli/in_app/launches.h"
#include "tuner/cli/in_app/shape.h"

int in_app_main(void) {
  static app_link app;
  const tuning_request *request = &app.request;
  if (!helper_attach(&app.channel) ||
      !channel_receive(app.channel, &app.request, sizeof app.request))
    return 2;
  if (request->task != TUNING_OF_SHAPE) system_lower_priority();
  app.is_busy = request->task != TUNING_OF_SHAPE;
  app.is_heard = true;
  context c = {0};
  text_add(&c.db_path, request->database);
  const kw_status status =
      (request->task == TUNING_OF_LAUNCHES ? tune_launches : tune_shape)(&app, &c);
  const char *reason = must_format("%s", status ? error_text() : "");
  context_close(&c);
  app.reply.status = status;
  app_send(&app, TUNING_ENDED, reason);
  return status != KW_OK;
}
