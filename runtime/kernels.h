// The kernel object of one launch, and its arguments.
#ifndef KWHET_RUNTIME_KERNELS_H
#define KWHET_RUNTIME_KERNELS_H

#include "runtime/launcher.h"

// Creates the kernel, sets the arguments that never change, and checks the launch against the
// kernel and the device. The caller releases `*out` if it is set, even after a failure.
kw_status kernel_prepare(const launcher_parts *parts, const gen_launch *launch,
                         const cl_mem *scratch, cl_kernel *out);
// Sets the arguments that are the same in every call.
kw_status kernel_bind_constants(cl_kernel kernel, const gen_launch *launch, const cl_mem *scratch);
// Sets where the caller's arrays start, in elements. NULL sets all to 0, which they are at first.
kw_status kernel_bind_offsets(cl_kernel kernel, const gen_launch *launch,
                              const gen_problem *problem, const size_t *offsets);
// Sets the pass of the launch's loop and, unless `args` is NULL, the caller's arguments.
kw_status kernel_bind(cl_kernel kernel, const gen_launch *launch, const kwhet_arg *args,
                      cl_uint pass);

#endif
