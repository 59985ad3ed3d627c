#include "runtime/layer/record/callbacks.h"

#include <stdlib.h>

#include "runtime/layer/follow/handles.h"

// An event has a reference here for each of its callbacks.
static handle_map due = HANDLE_MAP_EMPTY;

typedef struct {
  void(CL_CALLBACK *notify)(cl_event, cl_int, void *);
  void *data;
} callback;

static void CL_CALLBACK call_back(cl_event event, cl_int status, void *data) {
  callback *own = data;
  own->notify(event, status, own->data);
  handles_release(&due, event);
  free(own);
}

static void add_callback(cl_event event) {
  static mutex lock = MUTEX_UNLOCKED;
  mutex_lock(&lock);
  handles_retain(&due, event);
  if (!handles_find(&due, event)) handles_add(&due, event, &due);
  mutex_unlock(&lock);
}

static cl_int CL_API_CALL set_callback(cl_event event, cl_int when,
                                       void(CL_CALLBACK *notify)(cl_event, cl_int, void *),
                                       void *data) {
  callback *own = event && notify ? malloc(sizeof *own) : NULL;
  if (!own) return below.clSetEventCallback(event, when, notify, data);
  *own = (callback){notify, data};
  add_callback(event);
  const cl_int code = below.clSetEventCallback(event, when, call_back, own);
  if (code == CL_SUCCESS) return code;
  handles_release(&due, event);
  free(own);
  return code;
}

void callbacks_install(cl_icd_dispatch *table) {
  table->clSetEventCallback = set_callback;
}

bool callbacks_are_due(cl_event event) {
  return handles_find(&due, event) != NULL;
}
