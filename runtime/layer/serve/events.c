#include "runtime/layer/serve/events.h"

#include <stdlib.h>

#include "runtime/handle.h"
#include "runtime/layer/follow/handles.h"

static handle_map first_events = HANDLE_MAP_EMPTY;

// Only a rewritten variant's last launch writes anything but scratch memory.
bool events_enqueue(kwhet_plan *plan, const kwhet_arg *args, const launch_call *call,
                    bool is_independent) {
  const size_t count = plan->chosen->variant.launch_count;
  const bool needs_first =
      count > 1 && call->event && queue_has(call->queue, CL_QUEUE_PROFILING_ENABLE);
  cl_event last = NULL, *each = needs_first ? (cl_event *)calloc(count, sizeof(cl_event)) : NULL;
  if (needs_first && !each) return FALSE_BECAUSE("out of memory");
  if (!call->wait_count && call->wait_list) {
    free((void *)each);
    return FALSE_BECAUSE("its wait list is not valid");
  }
  const kw_status status = launcher_enqueue(
      plan->chosen->launcher,
      &(launcher_call){call->queue, plan->problem.arg_count, args, call->wait_count,
                       call->wait_list, call->event ? &last : NULL, each, NULL, is_independent});
  if (!status && each && handles_add(&first_events, last, each[0])) each[0] = NULL;
  for (size_t i = 0; each && i < count; i++) {
    if (each[i]) below.clReleaseEvent(each[i]);
  }
  free((void *)each);
  if (!status && call->event) *call->event = last;
  return !status;
}

// The last event is asked first, since no time is to be had before the whole command has ended.
static cl_int CL_API_CALL get_profiling_info(cl_event event, cl_profiling_info what, size_t size,
                                             void *value, size_t *length) {
  const cl_int code = below.clGetEventProfilingInfo(event, what, size, value, length);
  const bool is_early = what == CL_PROFILING_COMMAND_QUEUED ||
                        what == CL_PROFILING_COMMAND_SUBMIT || what == CL_PROFILING_COMMAND_START;
  cl_event first = code == CL_SUCCESS && is_early ? handles_find(&first_events, event) : NULL;
  return first ? below.clGetEventProfilingInfo(first, what, size, value, length) : code;
}

static cl_int CL_API_CALL retain_event(cl_event event) {
  handles_retain(&first_events, event);
  return below.clRetainEvent(event);
}

static cl_int CL_API_CALL release_event(cl_event event) {
  cl_event first = handles_release(&first_events, event);
  if (first) below.clReleaseEvent(first);
  return below.clReleaseEvent(event);
}

// A program may release an event at once, and read its times in a callback.
typedef struct {
  void(CL_CALLBACK *notify)(cl_event, cl_int, void *);
  void *data;
} callback;

static void CL_CALLBACK call_back(cl_event event, cl_int status, void *data) {
  callback *own = data;
  own->notify(event, status, own->data);
  cl_event first = handles_release(&first_events, event);
  if (first) below.clReleaseEvent(first);
  free(own);
}

static cl_int CL_API_CALL set_callback(cl_event event, cl_int when,
                                       void(CL_CALLBACK *notify)(cl_event, cl_int, void *),
                                       void *data) {
  callback *own = notify && handles_find(&first_events, event) ? malloc(sizeof *own) : NULL;
  if (!own) return below.clSetEventCallback(event, when, notify, data);
  *own = (callback){notify, data};
  handles_retain(&first_events, event);
  const cl_int code = below.clSetEventCallback(event, when, call_back, own);
  if (code == CL_SUCCESS) return code;
  handles_release(&first_events, event);
  free(own);
  return code;
}

void events_install(cl_icd_dispatch *table) {
  table->clGetEventProfilingInfo = get_profiling_info;
  table->clRetainEvent = retain_event;
  table->clReleaseEvent = release_event;
  table->clSetEventCallback = set_callback;
}
