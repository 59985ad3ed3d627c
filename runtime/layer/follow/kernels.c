#include "runtime/layer/follow/kernels.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/layer/follow/handles.h"

static const layer_mode *mode;
static handle_map kernels = HANDLE_MAP_EMPTY;
// An extension's function for setting arguments bypasses every layer.
static atomic_bool has_hidden_arguments;

layer_kernel *kernel_find(cl_kernel kernel) {
  return handles_find(&kernels, kernel);
}

bool kernel_uses_svm(const layer_kernel *kernel) {
  bool uses = kernel->reaches_svm || has_hidden_arguments;
  for (cl_uint i = 0; i < kernel->argument_count; i++)
    uses |= kernel->arguments[i].state == ARGUMENT_SVM;
  return uses;
}

void *argument_handle(const kernel_argument *argument) {
  void *handle = NULL;
  if (argument->state == ARGUMENT_VALUE && argument->size == sizeof handle)
    memcpy((void *)&handle, argument->bytes, sizeof handle);
  return handle;
}

bool geometry_of(const launch_call *call, capture_geometry *out) {
  *out = (capture_geometry){.rank = call->rank};
  if (call->rank < 1 || call->rank > 3 || !call->items) return false;
  for (cl_uint d = 0; d < call->rank; d++) {
    out->items[d] = call->items[d];
    out->offset[d] = call->offset ? call->offset[d] : 0;
    out->group[d] = call->group ? call->group[d] : 0;
    if (!out->items[d] || (call->group && !out->group[d])) return false;
  }
  return true;
}

static void free_kernel(layer_kernel *kernel) {
  if (!kernel) return;
  for (cl_uint i = 0; i < kernel->argument_count; i++) free(kernel->arguments[i].bytes);
  build_release(kernel->build);
  free(kernel);
}

// An argument that cannot be kept counts as unset, which no winner matches.
static void keep_argument(kernel_argument *argument, size_t size, const void *value) {
  if (value && size > argument->capacity) {
    free(argument->bytes);
    argument->bytes = malloc(size);
    argument->capacity = argument->bytes ? size : 0;
  }
  const bool is_kept = value && size && size <= argument->capacity;
  if (is_kept) memcpy(argument->bytes, value, size);
  argument->size = size;
  argument->state = is_kept ? ARGUMENT_VALUE : value ? ARGUMENT_UNSET : ARGUMENT_NULL;
}

// Takes over the reference to the build. A name that is too long to keep is not followed.
static layer_kernel *follow(cl_kernel handle, layer_build *build) {
  char name[CAPTURE_NAME_BYTES];
  cl_uint count = 0;
  const bool is_followed =
      handle && (!mode->follows_programs || mode->follows_programs()) &&
      !below.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL) &&
      (!mode->follows_kernel || mode->follows_kernel(build, name)) &&
      !below.clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
  layer_kernel *kernel =
      is_followed ? calloc(1, sizeof *kernel + count * sizeof *kernel->arguments) : NULL;
  if (!kernel) {
    build_release(build);
    return NULL;
  }
  kernel->build = build;
  kernel->argument_count = count;
  copy_truncated(kernel->name, sizeof kernel->name, name);
  if (handles_add(&kernels, handle, kernel)) return kernel;
  free_kernel(kernel);
  return NULL;
}

static cl_kernel CL_API_CALL create_kernel(cl_program program, const char *name, cl_int *code) {
  cl_kernel kernel = below.clCreateKernel(program, name, code);
  follow(kernel, build_of_program(program));
  return kernel;
}

static cl_int CL_API_CALL create_kernels(cl_program program, cl_uint room, cl_kernel *made,
                                         cl_uint *count) {
  cl_uint own_count = 0;
  cl_uint *counted = count ? count : &own_count;
  const cl_int code = below.clCreateKernelsInProgram(program, room, made, counted);
  for (cl_uint i = 0; code == CL_SUCCESS && made && i < *counted && i < room; i++)
    follow(made[i], build_of_program(program));
  return code;
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel original, cl_int *code) {
  cl_kernel handle = below.clCloneKernel(original, code);
  const layer_kernel *from = kernel_find(original);
  layer_kernel *to = from ? follow(handle, build_retain(from->build)) : NULL;
  for (cl_uint i = 0; to && i < to->argument_count; i++) {
    const kernel_argument *a = &from->arguments[i];
    if (a->state == ARGUMENT_VALUE || a->state == ARGUMENT_NULL)
      keep_argument(&to->arguments[i], a->size, a->state == ARGUMENT_VALUE ? a->bytes : NULL);
    if (a->state == ARGUMENT_SVM) to->arguments[i].state = ARGUMENT_SVM;
  }
  if (to) to->reaches_svm = from->reaches_svm;
  return handle;
}

// After a refusal, some drivers keep the old value and some do not.
static cl_int CL_API_CALL set_argument(cl_kernel handle, cl_uint index, size_t size,
                                       const void *value) {
  const cl_int code = below.clSetKernelArg(handle, index, size, value);
  layer_kernel *kernel = kernel_find(handle);
  if (!kernel || index >= kernel->argument_count) return code;
  if (code == CL_SUCCESS) {
    keep_argument(&kernel->arguments[index], size, value);
  } else {
    kernel->arguments[index].state = ARGUMENT_UNSET;
  }
  return code;
}

static cl_int CL_API_CALL set_svm_argument(cl_kernel handle, cl_uint index, const void *pointer) {
  layer_kernel *kernel = kernel_find(handle);
  if (kernel && index < kernel->argument_count) kernel->arguments[index].state = ARGUMENT_SVM;
  return below.clSetKernelArgSVMPointer(handle, index, pointer);
}

static cl_int CL_API_CALL set_execution_info(cl_kernel handle, cl_kernel_exec_info what,
                                             size_t size, const void *value) {
  layer_kernel *kernel = kernel_find(handle);
  if (kernel) kernel->reaches_svm = true;
  return below.clSetKernelExecInfo(handle, what, size, value);
}

static void *note_extension(const char *name, void *function) {
  static const char prefix[] = "clSetKernel";
  if (function && !strncmp(name, prefix, strlen(prefix))) has_hidden_arguments = true;
  return function;
}

static void *CL_API_CALL find_extension(const char *name) {
  return note_extension(name, below.clGetExtensionFunctionAddress(name));
}

static void *CL_API_CALL find_platform_extension(cl_platform_id platform, const char *name) {
  return note_extension(name, below.clGetExtensionFunctionAddressForPlatform(platform, name));
}

static cl_int CL_API_CALL retain_kernel(cl_kernel kernel) {
  handles_retain(&kernels, kernel);
  return below.clRetainKernel(kernel);
}

static cl_int CL_API_CALL release_kernel(cl_kernel kernel) {
  free_kernel(handles_release(&kernels, kernel));
  return below.clReleaseKernel(kernel);
}

void kernels_install(cl_icd_dispatch *table, const layer_mode *chosen) {
  mode = chosen;
  table->clCreateKernel = create_kernel;
  table->clCreateKernelsInProgram = create_kernels;
  table->clCloneKernel = clone_kernel;
  table->clSetKernelArg = set_argument;
  table->clSetKernelArgSVMPointer = set_svm_argument;
  table->clSetKernelExecInfo = set_execution_info;
  table->clGetExtensionFunctionAddress = find_extension;
  table->clGetExtensionFunctionAddressForPlatform = find_platform_extension;
  table->clRetainKernel = retain_kernel;
  table->clReleaseKernel = release_kernel;
}
