// Times commands by their events. Every queue is made to profile, without the program being told.
//
// Events wait in a list of bounded length, which is gone through whenever the program enqueues or
// waits. A driver's callbacks would be simpler, but may come after the program has ended.
#ifndef KWHET_RUNTIME_LAYER_RECORD_TIMINGS_H
#define KWHET_RUNTIME_LAYER_RECORD_TIMINGS_H

#include "runtime/layer/record/snapshot.h"

typedef struct {
  cl_command_queue queue;
  cl_event event;      // may be NULL if there is a snapshot
  capture_kind *kind;  // NULL for a transfer
  snapshot *snapshot;  // may be NULL
  size_t launch;       // the snapshot's number
} timed_command;

void timings_install(cl_icd_dispatch *table);
// Takes over a reference to the event, and the snapshot. The caller does not hold recording_lock.
void timings_watch(const timed_command *command);
// For after a call that has waited.
void timings_collect(void);
// Mends the answer to a query of a queue, and passes its code on.
cl_int timings_hide_profiling(cl_int code, cl_command_queue queue, cl_command_queue_info what,
                              void *value);
void timings_add_transfer(double seconds);

#endif
