#include "base/os/icd.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/file.h"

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

const char *icd_install_advice(void) {
  return "Install a driver: on Debian or Ubuntu, pocl-opencl-icd for the CPU, or for a GPU "
         "nvidia-opencl-icd, intel-opencl-icd or mesa-opencl-icd.";
}

const char *icd_nvidia_advice(void) {
  if (nvidia_is_registered() || !dlopen(NVIDIA_LIBRARY, RTLD_LAZY | RTLD_LOCAL)) return NULL;
  return "NVIDIA's OpenCL driver is installed but not registered, so its GPUs are not seen. As "
         "root:\n"
         "  mkdir -p /etc/OpenCL/vendors && echo " NVIDIA_LIBRARY
         " > /etc/OpenCL/vendors/nvidia.icd\n"
         "Or put that file in any folder, and set OCL_ICD_VENDORS to the folder.";
}
