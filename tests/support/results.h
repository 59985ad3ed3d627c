// Puts results in a database as a tuner would, without measuring anything.
#ifndef KWHET_TESTS_SUPPORT_RESULTS_H
#define KWHET_TESTS_SUPPORT_RESULTS_H

#include "db/db.h"
#include "tests/support/opencl_rig.h"

typedef struct {
  const char *db_path, *kernel;
  const device_info *device;  // NULL for the rig's
} destination;

// A winner takes 1 ms, and its source is stored with it.
void store_winner(destination to, const char *shape, const char *config);
// As the tuner would store it, such as {"n=4":120}.
void store_reach(destination to, const char *shape, const char *config, const char *reach);
void store_trial(destination to, const char *shape, const char *config, trial_status status,
                 double ms);
// Builds that winner on the rig's device, and stores its binary.
void store_binary(destination to, const char *shape, const char *config);

// What a new handle plans: "ORIGIN CONFIG BUILT_FROM: WHY", or "error MESSAGE".
const char *planned(const char *db_path, const char *kernel, const char *shape);

#endif
