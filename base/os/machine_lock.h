// A lock between all the processes of all users on this machine. It is released when its holder
// ends, however that happens.
#ifndef KWHET_BASE_OS_MACHINE_LOCK_H
#define KWHET_BASE_OS_MACHINE_LOCK_H

#include "base/error.h"
#include "base/os/native.h"

typedef enum { HOLD_NONE, HOLD_SHARED, HOLD_EXCLUSIVE } lock_hold;

typedef struct {
  os_handle file;
} machine_lock;

// Processes that give the same name get the same lock.
kw_status machine_lock_open(machine_lock *lock, const char *name);
void machine_lock_close(machine_lock *lock);
// Waits until the lock can be held in that way.
void machine_lock_set(machine_lock *lock, lock_hold hold);
// Takes it exclusively if that needs no waiting. It must not be held already.
bool machine_lock_try(machine_lock *lock);

#endif
