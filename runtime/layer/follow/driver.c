#include "runtime/layer/follow/driver.h"

cl_icd_dispatch below;

#define FORWARD(result, name, parameters, ...) \
  result name parameters {                     \
    return below.name(__VA_ARGS__);            \
  }
#define FORWARD_ONE(name, type) FORWARD(cl_int, name, (type object), object)
#define FORWARD_QUERY(name, type)                                                              \
  FORWARD(cl_int, name, (type object, cl_uint what, size_t size, void *value, size_t *length), \
          object, what, size, value, length)
#define FORWARD_DEVICE_QUERY(name, type)                                                          \
  FORWARD(                                                                                        \
      cl_int, name,                                                                               \
      (type object, cl_device_id device, cl_uint what, size_t size, void *value, size_t *length), \
      object, device, what, size, value, length)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
FORWARD_ONE(clFlush, cl_command_queue)
FORWARD_ONE(clReleaseCommandQueue, cl_command_queue)
FORWARD_ONE(clReleaseContext, cl_context)
FORWARD_ONE(clReleaseEvent, cl_event)
FORWARD_ONE(clReleaseKernel, cl_kernel)
FORWARD_ONE(clReleaseMemObject, cl_mem)
FORWARD_ONE(clReleaseProgram, cl_program)
FORWARD_ONE(clRetainCommandQueue, cl_command_queue)
FORWARD_ONE(clRetainContext, cl_context)
FORWARD_ONE(clRetainEvent, cl_event)
FORWARD_ONE(clRetainMemObject, cl_mem)
FORWARD_QUERY(clGetCommandQueueInfo, cl_command_queue)
FORWARD_QUERY(clGetContextInfo, cl_context)
FORWARD_QUERY(clGetDeviceInfo, cl_device_id)
FORWARD_QUERY(clGetImageInfo, cl_mem)
FORWARD_QUERY(clGetKernelInfo, cl_kernel)
FORWARD_QUERY(clGetMemObjectInfo, cl_mem)
FORWARD_QUERY(clGetPlatformInfo, cl_platform_id)
FORWARD_QUERY(clGetSamplerInfo, cl_sampler)
FORWARD_DEVICE_QUERY(clGetKernelWorkGroupInfo, cl_kernel)
FORWARD_DEVICE_QUERY(clGetProgramBuildInfo, cl_program)

FORWARD(cl_int, clBuildProgram,
        (cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
         void(CL_CALLBACK *notify)(cl_program, void *), void *data),
        program, count, devices, options, notify, data)
FORWARD(cl_mem, clCreateBuffer,
        (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code), context,
        flags, size, host, code)
FORWARD(cl_mem, clCreateImage,
        (cl_context context, cl_mem_flags flags, const cl_image_format *format,
         const cl_image_desc *description, void *host, cl_int *code),
        context, flags, format, description, host, code)
FORWARD(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *code), program,
        name, code)
FORWARD(cl_program, clCreateProgramWithBinary,
        (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *sizes,
         const unsigned char **binaries, cl_int *statuses, cl_int *code),
        context, count, devices, sizes, binaries, statuses, code)
FORWARD(cl_program, clCreateProgramWithSource,
        (cl_context context, cl_uint count, const char **strings, const size_t *lengths,
         cl_int *code),
        context, count, strings, lengths, code)
FORWARD(cl_sampler, clCreateSampler,
        (cl_context context, cl_bool is_normalized, cl_addressing_mode addressing,
         cl_filter_mode filter, cl_int *code),
        context, is_normalized, addressing, filter, code)
FORWARD(cl_mem, clCreateSubBuffer,
        (cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void *region,
         cl_int *code),
        buffer, flags, type, region, code)
FORWARD(cl_int, clEnqueueMarkerWithWaitList, (cl_command_queue queue, EVENT_PARAMETERS), queue,
        EVENT_ARGUMENTS)
FORWARD(cl_int, clEnqueueNDRangeKernel,
        (cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
         const size_t *items, const size_t *group, EVENT_PARAMETERS),
        queue, kernel, rank, offset, items, group, EVENT_ARGUMENTS)
FORWARD(cl_int, clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value),
        kernel, index, size, value)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

cl_int launch_as_given(const launch_call *call) {
  return below.clEnqueueNDRangeKernel(call->queue, call->kernel, call->rank, call->offset,
                                      call->items, call->group, call->wait_count, call->wait_list,
                                      call->event);
}

cl_int event_status(cl_event event) {
  cl_int status = CL_INVALID_EVENT;
  below.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  return status;
}

cl_device_id device_of_queue(cl_command_queue queue) {
  cl_device_id device = NULL;
  below.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), (void *)&device, NULL);
  return device;
}

bool queue_has(cl_command_queue queue, cl_command_queue_properties property) {
  cl_command_queue_properties properties = 0;
  below.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
  return (properties & property) != 0;
}

size_t host_address_of(cl_mem object) {
  void *address = NULL;
  below.clGetMemObjectInfo(object, CL_MEM_HOST_PTR, sizeof address, (void *)&address, NULL);
  return (size_t)address;
}
