// Taking turns on a device, among the workers of every tuner on the machine.
//
// Timing excludes all other use of the device. On a CPU, compiling is such a use; on a GPU it is
// not. The locks are flocks, so a killed worker leaves none behind.
#ifndef KWHET_TUNER_WORKER_TURNS_H
#define KWHET_TUNER_WORKER_TURNS_H

#include <stdbool.h>

#include "base/error.h"

typedef enum { TURN_NONE, TURN_COMPILING, TURN_VERIFYING, TURN_TIMING } turn_kind;

typedef struct {
  int device, gate;
  int held;  // LOCK_UN, LOCK_SH or LOCK_EX
  bool on_cpu;
} turns;

// The lock files' paths start with `stem`.
kw_status turns_open(turns *t, const char *stem, bool on_cpu);
// Gives up the turn in hand and waits for the new one, unless the same lock serves both.
void turns_take(turns *t, turn_kind kind);

#endif
