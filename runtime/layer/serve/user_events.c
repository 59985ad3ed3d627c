#include "runtime/layer/serve/user_events.h"

#include <stdatomic.h>

static atomic_long open_count;

static cl_event CL_API_CALL create_user_event(cl_context context, cl_int *code) {
  cl_event event = below.clCreateUserEvent(context, code);
  open_count += event != NULL;
  return event;
}

static cl_int CL_API_CALL set_user_event(cl_event event, cl_int status) {
  const cl_int code = below.clSetUserEventStatus(event, status);
  open_count -= code == CL_SUCCESS && status == CL_COMPLETE;
  return code;
}

void user_events_install(cl_icd_dispatch *table) {
  table->clCreateUserEvent = create_user_event;
  table->clSetUserEventStatus = set_user_event;
}

bool user_events_are_open(void) {
  return open_count > 0;
}
