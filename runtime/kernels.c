#include "runtime/kernels.h"

static kw_status set(cl_kernel kernel, const gen_launch *launch, size_t index, kwhet_arg arg) {
  const cl_int code = clSetKernelArg(kernel, (cl_uint)index, arg.size, arg.value);
  if (code == CL_SUCCESS) return KW_OK;
  return FAIL(KW_OPENCL, "argument %zu of '%s', of %zu bytes, does not match the kernel's: %s",
              index + 1, launch->kernel, arg.size, opencl_error_name(code));
}

kw_status kernel_bind(cl_kernel kernel, const gen_launch *launch, const kwhet_arg *args,
                      cl_uint pass) {
  for (size_t i = 0; i < launch->own_binding_count; i++) {
    const gen_binding *b = &launch->bindings[i];
    if (b->kind == GEN_BIND_ARGUMENT && args) TRY(set(kernel, launch, i, args[b->index]));
    if (b->kind == GEN_BIND_ITERATION) TRY(set(kernel, launch, i, (kwhet_arg)KWHET_ARG(pass)));
  }
  return KW_OK;
}

kw_status kernel_bind_offsets(cl_kernel kernel, const gen_launch *launch,
                              const gen_problem *problem, const size_t *offsets) {
  for (size_t i = launch->own_binding_count; i < launch->binding_count; i++) {
    const gen_binding *b = &launch->bindings[i];
    if (b->kind != GEN_BIND_OFFSET) continue;
    const gen_arg *arg = &problem->args[b->index];
    const cl_ulong bytes = offsets && arg->bytes ? offsets[b->index] * arg->type->size : 0;
    TRY(set(kernel, launch, i, (kwhet_arg)KWHET_ARG(bytes)));
  }
  return KW_OK;
}

kw_status kernel_bind_constants(cl_kernel kernel, const gen_launch *launch, const cl_mem *scratch) {
  cl_uint count = 0;
  clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
  if (count != launch->binding_count && launch->own_binding_count < launch->binding_count) {
    return FAIL(
        KW_OPENCL,
        "the kernel '%s' does not take the %zu arguments of its launch; with `offsets`, each"
        " array must be declared with a *",
        launch->kernel, launch->own_binding_count);
  }
  if (count != launch->binding_count) {
    return FAIL(KW_OPENCL, "the kernel '%s' takes %u arguments, but its launch passes %zu",
                launch->kernel, count, launch->binding_count);
  }
  for (size_t i = 0; i < count; i++) {
    const gen_binding *b = &launch->bindings[i];
    if (b->kind == GEN_BIND_VALUE) TRY(set(kernel, launch, i, (kwhet_arg){b->size, b->value}));
    if (b->kind == GEN_BIND_LOCAL) TRY(set(kernel, launch, i, (kwhet_arg){b->size, NULL}));
    if (b->kind == GEN_BIND_SCRATCH) {
      TRY(set(kernel, launch, i, (kwhet_arg){sizeof(cl_mem), &scratch[b->index]}));
    }
  }
  return KW_OK;
}

static kw_status check_group(cl_kernel kernel, const gen_launch *launch,
                             const device_info *device) {
  double size = 1;
  for (size_t i = 0; i < launch->rank && launch->group[0]; i++) {
    size *= (double)launch->group[i];
    if (launch->group[i] > device->max_items[i] || size > (double)device->max_group) {
      return FAIL(KW_OPENCL,
                  "the group of '%s' is too large: the device allows %zu items, and %zu"
                  " in dimension %zu",
                  launch->kernel, device->max_group, device->max_items[i], i);
    }
    if (launch->items[i] % launch->group[i]) {
      return FAIL(KW_OPENCL, "'%s' has %zu items, not a multiple of its group of %zu; use round_up",
                  launch->kernel, launch->items[i], launch->group[i]);
    }
  }
  const size_t limit = size > 1 ? device_group_limit(device, kernel) : 1;
  if (size <= (double)limit) return KW_OK;
  return FAIL(KW_OPENCL, "the group of '%s' is too large: the driver allows this kernel %zu items",
              launch->kernel, limit);
}

// PoCL 3.1 aborts on a launch that needs too much local memory. NVIDIA's compiler has refused
// arrays that are too large, so there only arguments are left to check.
static kw_status check_local_memory(cl_kernel kernel, const gen_launch *launch,
                                    const device_info *device) {
  cl_ulong bytes = 0;
  clGetKernelWorkGroupInfo(kernel, device->handle, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes,
                           NULL);
  bool is_checked = !device->compute_capability;
  for (size_t i = 0; i < launch->binding_count; i++)
    is_checked |= launch->bindings[i].kind == GEN_BIND_LOCAL;
  if (!is_checked || bytes <= device->local_bytes) return KW_OK;
  return FAIL(KW_OPENCL, "'%s' needs %llu bytes of local memory, and the device has %llu",
              launch->kernel, (unsigned long long)bytes, (unsigned long long)device->local_bytes);
}

kw_status kernel_prepare(const launcher_parts *parts, const gen_launch *launch,
                         const cl_mem *scratch, cl_kernel *out) {
  text name = {0};
  text_printf(&name, "%s%s", launch->kernel, parts->suffix ? parts->suffix : "");
  if (name.failed) return FAIL_MEMORY();
  cl_int code;
  *out = clCreateKernel(parts->program, name.data, &code);
  text_free(&name);
  if (code == CL_INVALID_KERNEL_NAME) {
    return FAIL(KW_OPENCL, "the source has no kernel called '%s'", launch->kernel);
  }
  TRY(opencl_check(code, "creating a kernel"));
  TRY(check_group(*out, launch, parts->device));
  TRY(kernel_bind_constants(*out, launch, scratch));
  TRY(kernel_bind_offsets(*out, launch, parts->problem, NULL));
  return check_local_memory(*out, launch, parts->device);
}
