// The machine's OpenCL devices, numbered in the order that the ICD loader gives them.
#ifndef KWHET_TUNER_ENGINE_DEVICES_H
#define KWHET_TUNER_ENGINE_DEVICES_H

#include "base/os/temp_folder.h"
#include "runtime/device.h"

enum { MOST_DEVICES = 64 };

typedef struct {
  device_info all[MOST_DEVICES];
  size_t count;
} device_list;

// Fails, saying what to install, if there is no device.
kw_status devices_find(device_list *list);
// Sets the environment up for workers. It opens a zeroed temporary folder and has the drivers keep
// their caches in it, because they never trim those. This must come before any OpenCL call.
kw_status devices_prepare_drivers(temp_folder *folder);

#endif
