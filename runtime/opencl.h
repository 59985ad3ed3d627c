// OpenCL 1.2, and its error codes as statuses.
#ifndef KWHET_RUNTIME_OPENCL_H
#define KWHET_RUNTIME_OPENCL_H

#include <CL/cl.h>

#include "base/error.h"

// A name such as "CL_INVALID_VALUE".
const char *opencl_error_name(cl_int code);

// The buffer that a sub-buffer is part of, or else the buffer itself. Adds its start there to
// `origin`.
cl_mem opencl_root_of(cl_mem buffer, size_t *origin);

// KW_OK for CL_SUCCESS. Otherwise the error text names `doing` and the code.
static inline kw_status opencl_check(cl_int code, const char *doing) {
  if (code == CL_SUCCESS) return KW_OK;
  return FAIL(KW_OPENCL, "%s failed: %s (%d)", doing, opencl_error_name(code), code);
}

#endif
