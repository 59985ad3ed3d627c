// Choosing a device by what the user types.
#ifndef KWHET_TUNER_CLI_DEVICES_H
#define KWHET_TUNER_CLI_DEVICES_H

#include "tuner/engine/devices.h"

// Finds the devices and picks one, with a warning on standard error if a GPU is being missed.
// `wanted` is a number, "gpu", "cpu" or a part of a name. If it is NULL, a GPU is preferred.
kw_status devices_survey(const char *wanted, device_list *list, size_t *index);
// Likewise, keeping only the device that it picks.
kw_status devices_choose(const char *wanted, device_info *device, size_t *index);

#endif
