// Follows a program's kernels, and the arguments that it gives them.
#ifndef KWHET_RUNTIME_LAYER_FOLLOW_KERNELS_H
#define KWHET_RUNTIME_LAYER_FOLLOW_KERNELS_H

#include "runtime/layer/follow/programs.h"

typedef struct {
  size_t size, capacity;
  unsigned char *bytes;
  enum { ARGUMENT_UNSET, ARGUMENT_VALUE, ARGUMENT_NULL, ARGUMENT_SVM } state;
} kernel_argument;

// As in OpenCL, only one thread at a time sets the arguments, and none launches meanwhile.
typedef struct {
  layer_build *build;  // NULL if nothing is known of its program
  char name[CAPTURE_NAME_BYTES];
  bool reaches_svm;   // through pointers that are no arguments
  void *_Atomic own;  // the server's
  cl_uint argument_count;
  kernel_argument arguments[];
} layer_kernel;

void kernels_install(cl_icd_dispatch *table, const layer_mode *chosen);
// NULL unless the mode follows it.
layer_kernel *kernel_find(cl_kernel kernel);
// Whether it may have been given memory in a way that the layer cannot follow.
bool kernel_uses_svm(const layer_kernel *kernel);
// The handle that an argument would be, if it were one; or NULL.
void *argument_handle(const kernel_argument *argument);

// False if the launch is not valid in its rank or sizes.
bool geometry_of(const launch_call *call, capture_geometry *out);

#endif
