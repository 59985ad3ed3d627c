#include "tuner/engine/devices.h"

#include "base/os/icd.h"
#include "base/os/system.h"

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
  const char *advice = icd_nvidia_advice();
  return FAIL(KW_SYSTEM, "there is no OpenCL %s. %s", platform_count ? "device" : "platform",
              advice ? advice : icd_install_advice());
}

kw_status devices_prepare_drivers(temp_folder *folder) {
  TRY(temp_folder_open(folder));
  static const char *const variables[] = {"POCL_CACHE_DIR", "CUDA_CACHE_PATH", "NEO_CACHE_DIR",
                                          "MESA_SHADER_CACHE_DIR", "AMD_COMGR_CACHE_DIR"};
  for (size_t i = 0; i < COUNT_OF(variables); i++)
    system_set_variable(variables[i], folder->path.data);
  // The layer may be in every process of the user's, and must not set about tuning the workers.
  system_set_variable("KWHET_TUNE", NULL);
  // A worker has one queue. With its usual eight channels, NVIDIA's driver 580 takes over a second
  // longer to start and stop twelve workers.
  system_set_variable("CUDA_DEVICE_MAX_CONNECTIONS", "1");
  return KW_OK;
}
