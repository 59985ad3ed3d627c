// Saves a launch's arguments as they are before it. Nothing waits, since the launch may depend on
// an event that the program has yet to set: the device copies straight into mapped files.
#ifndef KWHET_RUNTIME_LAYER_RECORD_SNAPSHOT_H
#define KWHET_RUNTIME_LAYER_RECORD_SNAPSHOT_H

#include "runtime/layer/follow/kernels.h"

typedef struct {
  bool is_whole;  // every copy has been enqueued
  size_t count;
  cl_event copies[GEN_MOST_ARGS];
  void *files[GEN_MOST_ARGS];
  size_t sizes[GEN_MOST_ARGS];
} snapshot;

// The bytes that it would take on the disk.
uint64_t snapshot_bytes(const capture_argument *arguments, size_t count);
// Enqueues the copies behind the launch's wait list, into a new folder. The launch must then wait
// for them. NULL if nothing could be begun.
snapshot *snapshot_begin(const launch_call *call, const layer_kernel *kernel,
                         const capture_argument *arguments, const char *folder);
bool snapshot_has_ended(const snapshot *s);
// Frees it, and tells whether all is saved. Files that a copy may still write to stay mapped.
bool snapshot_close(snapshot *s);

#endif
