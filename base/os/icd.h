// The ICD loader's register of OpenCL drivers.
#ifndef KWHET_BASE_OS_ICD_H
#define KWHET_BASE_OS_ICD_H

// If NVIDIA's driver is installed but not registered, how to mend that. Otherwise NULL.
const char *icd_nvidia_advice(void);

#endif
