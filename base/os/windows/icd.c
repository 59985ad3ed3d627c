#include "base/os/icd.h"

#include <stddef.h>

const char *icd_install_advice(void) {
  return "Install your GPU's driver from its maker, or Intel's OpenCL runtime for the CPU.";
}

// On Windows, a driver registers itself.
const char *icd_nvidia_advice(void) {
  return NULL;
}
