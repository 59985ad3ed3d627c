// The lock on a device, among the workers of every tuner on the machine.
//
// Timing excludes all other use of the device. On a CPU, compiling is such a use; on a GPU it is
// not.
#ifndef KWHET_TUNER_ENGINE_WORKER_DEVICE_LOCK_H
#define KWHET_TUNER_ENGINE_WORKER_DEVICE_LOCK_H

#include "base/os/machine_lock.h"
#include "base/text.h"
#include "runtime/device.h"

typedef enum { USE_NONE, USE_COMPILING, USE_VERIFYING, USE_TIMING } device_use;

typedef struct {
  machine_lock device, gate;
  lock_hold held;
  bool on_cpu;
} device_lock;

// Appends the name of a device's lock. All CPU devices share one, and two cards of a model do not.
void device_lock_name(const device_info *device, size_t index, text *out);
kw_status device_lock_open(device_lock *lock, const char *name, bool on_cpu);
// Releases the lock and waits to hold it as the new use needs, unless it is held so already.
void device_lock_take(device_lock *lock, device_use use);

#endif
