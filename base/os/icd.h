// The ICD loader's register of OpenCL drivers.
#ifndef KWHET_BASE_OS_ICD_H
#define KWHET_BASE_OS_ICD_H

// Advice on installing a driver.
const char *icd_install_advice(void);
// Advice on registering NVIDIA's driver, if it is installed but not registered. Otherwise NULL.
const char *icd_nvidia_advice(void);

#endif
