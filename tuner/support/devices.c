#include "tuner/support/devices.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "tuner/support/system.h"

#define NVIDIA_LIBRARY "libnvidia-opencl.so.1"

static bool nvidia_is_registered(void) {
  const char *folder = getenv("OCL_ICD_VENDORS");
  char pattern[PATH_MAX];
  snprintf(pattern, sizeof pattern, "%s/*.icd", folder && *folder ? folder : "/etc/OpenCL/vendors");
  glob_t found = {0};
  text entries = {0};
  if (glob(pattern, 0, NULL, &found) == 0) {
    for (size_t i = 0; i < found.gl_pathc; i++)
      (void)file_read(found.gl_pathv[i], 1 << 20, &entries);
  }
  const bool registered = strstr(text_string(&entries), "libnvidia-opencl") != NULL;
  text_free(&entries);
  globfree(&found);
  return registered;
}

// How to make NVIDIA's driver visible if it is installed but not registered; else NULL.
static const char *nvidia_advice(const device_list *list) {
  for (size_t i = 0; i < list->count; i++) {
    if (strstr(list->all[i].platform, "NVIDIA")) return NULL;
  }
  if (nvidia_is_registered() || !dlopen(NVIDIA_LIBRARY, RTLD_LAZY | RTLD_LOCAL)) return NULL;
  return "NVIDIA's OpenCL driver is installed but not registered, so its GPUs are not seen. As "
         "root:\n"
         "  mkdir -p /etc/OpenCL/vendors && echo " NVIDIA_LIBRARY
         " > /etc/OpenCL/vendors/nvidia.icd\n"
         "Or put that file in any folder, and set OCL_ICD_VENDORS to the folder.";
}

kw_status devices_find(device_list *list) {
  cl_platform_id platforms[16];
  cl_uint platform_count = 0;
  list->count = 0;
  if (clGetPlatformIDs(COUNT_OF(platforms), platforms, &platform_count)) platform_count = 0;
  for (size_t p = 0; p < platform_count && p < COUNT_OF(platforms); p++) {
    cl_device_id handles[MOST_DEVICES];
    cl_uint count = 0;
    if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST_DEVICES, handles, &count)) continue;
    for (size_t i = 0; i < count && list->count < MOST_DEVICES; i++) {
      list->count += device_query(handles[i], &list->all[list->count]) == KW_OK;
    }
  }
  if (list->count) return KW_OK;
  const char *advice = nvidia_advice(list);
  return FAIL(
      KW_SYSTEM, "there is no OpenCL %s. %s", platform_count ? "device" : "platform",
      advice ? advice
             : "Install a driver: on Debian or Ubuntu, pocl-opencl-icd for the CPU, or for a GPU "
               "nvidia-opencl-icd, intel-opencl-icd or mesa-opencl-icd.");
}

static bool matches(const device_info *device, size_t index, const char *wanted) {
  char *end;
  const unsigned long number = strtoul(wanted, &end, 10);
  // Three digits and more are a part of a name, as in "4090".
  if (!*end && end - wanted < 3) return *wanted && number == index;
  if (!strcasecmp(wanted, "gpu")) return device->is_gpu;
  if (!strcasecmp(wanted, "cpu")) return device->is_cpu;
  return strcasestr(device->name, wanted) || strcasestr(device->platform, wanted);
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
