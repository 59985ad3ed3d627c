#include "runtime/layer/record/timings.h"

#include <string.h>

#include "runtime/layer/follow/handles.h"
#include "runtime/layer/record/files.h"

enum {
  // Beyond this many in flight, a command goes untimed. The rest of the list is for snapshots.
  MOST_TIMED = 4096,
  MOST_PENDING = MOST_TIMED + CAPTURE_MOST_KINDS * CAPTURE_MOST_LAUNCHES,
  MOST_PROPERTIES = 32,
};

// A ring.
static mutex pending_lock = MUTEX_UNLOCKED;
static timed_command pending[MOST_PENDING];
static size_t first_pending, pending_count, borrowed_count;
// Each queue's value tells whether the program asked for profiling itself.
static handle_map queues = HANDLE_MAP_EMPTY;
static bool profiles = true, does_not_profile = false;

static bool duration_of(cl_event event, uint64_t *nanoseconds) {
  cl_ulong start = 0, end = 0;
  const bool is_known =
      event && event_status(event) == CL_COMPLETE &&
      !below.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start,
                                     NULL) &&
      !below.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL) &&
      start && end >= start;
  *nanoseconds = is_known ? end - start : 0;
  return is_known;
}

static void finish(const timed_command *c) {
  uint64_t nanoseconds;
  const bool is_timed = duration_of(c->event, &nanoseconds);
  const bool is_saved = c->snapshot && snapshot_close(c->snapshot) && c->event;
  if (c->event) below.clReleaseEvent(c->event);
  mutex_lock(&recording_lock);
  capture_process *process = recording_process();
  if (c->kind) {
    c->kind->timed += is_timed;
    c->kind->nanoseconds += nanoseconds;
    c->kind->saved |= (uint64_t)is_saved << c->launch;
  } else if (process) {
    process->transfer_nanoseconds += nanoseconds;
  }
  mutex_unlock(&recording_lock);
}

static bool has_ended(const timed_command *c) {
  return (!c->event || event_status(c->event) <= CL_COMPLETE) &&
         (!c->snapshot || snapshot_has_ended(c->snapshot));
}

// Takes the oldest command off the ring, which keeps room for it. `left` counts those not yet
// looked at.
static bool borrow(size_t *left, timed_command *out) {
  mutex_lock(&pending_lock);
  if (*left > pending_count) *left = pending_count;
  const bool has_one = *left > 0;
  if (has_one) {
    *out = pending[first_pending];
    first_pending = (first_pending + 1) % MOST_PENDING;
    --*left, pending_count--, borrowed_count++;
  }
  mutex_unlock(&pending_lock);
  return has_one;
}

// A command that is not NULL goes back, as the oldest or the newest.
static void end_borrowing(const timed_command *command, bool is_oldest) {
  mutex_lock(&pending_lock);
  if (command && is_oldest) first_pending = (first_pending + MOST_PENDING - 1) % MOST_PENDING;
  if (command) pending[(first_pending + (is_oldest ? 0 : pending_count)) % MOST_PENDING] = *command;
  pending_count += command != NULL;
  borrowed_count--;
  mutex_unlock(&pending_lock);
}

// Finishes the commands that have ended: all of them if it is thorough, and otherwise the oldest.
// Those of the queue `closing` are given up, since their events would keep it alive. No lock is
// held while the driver is called, as that may run the program's callbacks, or wait for them.
static void collect(bool is_thorough, cl_command_queue closing) {
  timed_command c;
  for (size_t left = MOST_PENDING; borrow(&left, &c);) {
    const bool is_over = c.queue == closing || has_ended(&c);
    end_borrowing(is_over ? NULL : &c, !is_thorough);
    if (is_over) finish(&c);
    if (!is_over && !is_thorough) return;
  }
}

void timings_watch(const timed_command *command) {
  mutex_lock(&pending_lock);
  const bool has_room =
      pending_count + borrowed_count < (command->snapshot ? MOST_PENDING : MOST_TIMED);
  if (has_room) pending[(first_pending + pending_count++) % MOST_PENDING] = *command;
  mutex_unlock(&pending_lock);
  if (!has_room) finish(command);
  collect(false, NULL);
}

void timings_add_transfer(double seconds) {
  mutex_lock(&recording_lock);
  capture_process *process = recording_process();
  if (process) process->transfer_nanoseconds += (uint64_t)(1e9 * seconds);
  mutex_unlock(&recording_lock);
}

void timings_collect(void) {
  collect(true, NULL);
}

static cl_command_queue follow(cl_command_queue queue, cl_command_queue_properties asked) {
  if (queue)
    handles_add(&queues, queue, asked & CL_QUEUE_PROFILING_ENABLE ? &profiles : &does_not_profile);
  return queue;
}

static cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id device,
                                                 cl_command_queue_properties asked, cl_int *code) {
  return follow(
      below.clCreateCommandQueue(context, device, asked | CL_QUEUE_PROFILING_ENABLE, code), asked);
}

static cl_command_queue CL_API_CALL create_queue_with(cl_context context, cl_device_id device,
                                                      const cl_queue_properties *given,
                                                      cl_int *code) {
  cl_queue_properties list[MOST_PROPERTIES + 1] = {CL_QUEUE_PROPERTIES}, asked = 0;
  size_t count = 2;
  for (const cl_queue_properties *at = given; at && *at; at += 2) {
    if (count == MOST_PROPERTIES)
      return below.clCreateCommandQueueWithProperties(context, device, given, code);
    if (*at == CL_QUEUE_PROPERTIES) asked = at[1];
    if (*at == CL_QUEUE_PROPERTIES) continue;
    memcpy(list + count, at, 2 * sizeof *at);
    count += 2;
  }
  list[1] = asked | CL_QUEUE_PROFILING_ENABLE;
  return follow(below.clCreateCommandQueueWithProperties(context, device, list, code), asked);
}

cl_int timings_hide_profiling(cl_int code, cl_command_queue queue, cl_command_queue_info what,
                              void *value) {
  if (code == CL_SUCCESS && what == CL_QUEUE_PROPERTIES && value &&
      handles_find(&queues, queue) == &does_not_profile)
    *(cl_command_queue_properties *)value &=
        ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
  return code;
}

static cl_int CL_API_CALL get_queue_info(cl_command_queue queue, cl_command_queue_info what,
                                         size_t size, void *value, size_t *length) {
  return timings_hide_profiling(below.clGetCommandQueueInfo(queue, what, size, value, length),
                                queue, what, value);
}

static cl_int CL_API_CALL retain_queue(cl_command_queue queue) {
  handles_retain(&queues, queue);
  return below.clRetainCommandQueue(queue);
}

static cl_int CL_API_CALL release_queue(cl_command_queue queue) {
  if (handles_release(&queues, queue)) collect(true, queue);
  return below.clReleaseCommandQueue(queue);
}

static cl_int CL_API_CALL finish_queue(cl_command_queue queue) {
  const cl_int code = below.clFinish(queue);
  timings_collect();
  return code;
}

static cl_int CL_API_CALL wait_for_events(cl_uint count, const cl_event *events) {
  const cl_int code = below.clWaitForEvents(count, events);
  timings_collect();
  return code;
}

// For a program that polls.
static cl_int CL_API_CALL get_event_info(cl_event event, cl_event_info what, size_t size,
                                         void *value, size_t *length) {
  const cl_int code = below.clGetEventInfo(event, what, size, value, length);
  collect(false, NULL);
  return code;
}

void timings_install(cl_icd_dispatch *table) {
  table->clCreateCommandQueue = create_queue;
  table->clCreateCommandQueueWithProperties = create_queue_with;
  table->clGetCommandQueueInfo = get_queue_info;
  table->clRetainCommandQueue = retain_queue;
  table->clReleaseCommandQueue = release_queue;
  table->clFinish = finish_queue;
  table->clWaitForEvents = wait_for_events;
  table->clGetEventInfo = get_event_info;
}
