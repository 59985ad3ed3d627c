#include "tuner/cli/devices.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/icd.h"
#include "base/os/strings.h"

static const char *nvidia_advice(const device_list *list) {
  for (size_t i = 0; i < list->count; i++) {
    if (strstr(list->all[i].platform, "NVIDIA")) return NULL;
  }
  return icd_nvidia_advice();
}

static bool matches(const device_info *device, size_t index, const char *wanted) {
  char *end;
  const unsigned long number = strtoul(wanted, &end, 10);
  // A number of three or more digits, such as "4090", is part of a name and not an index.
  if (!*end && end - wanted < 3) return *wanted && number == index;
  if (!strcasecmp(wanted, "gpu")) return device->is_gpu;
  if (!strcasecmp(wanted, "cpu")) return device->is_cpu;
  return find_ignoring_case(device->name, wanted) || find_ignoring_case(device->platform, wanted);
}

static kw_status pick(const device_list *list, const char *wanted, size_t *index) {
  for (*index = 0; *index < list->count; ++*index) {
    if (matches(&list->all[*index], *index, wanted ? wanted : "gpu")) return KW_OK;
  }
  *index = 0;
  if (!wanted) return KW_OK;
  error_set("unknown device '%s'. Give a number or a part of a name:", wanted);
  for (size_t i = 0; i < list->count; i++)
    error_set("%s\n  %zu  %s", error_text(), i, list->all[i].name);
  return KW_INVALID;
}

kw_status devices_survey(const char *wanted, device_list *list, size_t *index) {
  TRY(devices_find(list));
  const char *advice = nvidia_advice(list);
  if (advice) fprintf(stderr, "kwhet: warning: %s\n", advice);
  return pick(list, wanted, index);
}

kw_status devices_choose(const char *wanted, device_info *device, size_t *index) {
  device_list *list = must_alloc(1, sizeof *list);
  const kw_status status = devices_survey(wanted, list, index);
  if (!status) *device = list->all[*index];
  free(list);
  return status;
}
