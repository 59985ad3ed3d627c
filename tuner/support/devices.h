// The machine's OpenCL devices, numbered in the order that the ICD loader gives them.
#ifndef KWHET_TUNER_SUPPORT_DEVICES_H
#define KWHET_TUNER_SUPPORT_DEVICES_H

#include "runtime/device.h"

enum { MOST_DEVICES = 64 };

typedef struct {
  device_info all[MOST_DEVICES];
  size_t count;
} device_list;

// Fails, saying what to install, if there is no device.
kw_status devices_find(device_list *list);
// Finds the devices and picks one, with a warning on standard error if a GPU is being missed.
// `wanted` is a number, "gpu", "cpu" or a part of a name. If it is NULL, a GPU is preferred.
kw_status devices_survey(const char *wanted, device_list *list, size_t *index);
// Likewise, keeping only the device that it picks.
kw_status devices_choose(const char *wanted, device_info *device, size_t *index);

#endif
