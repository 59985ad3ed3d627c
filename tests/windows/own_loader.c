// An OpenCL program that is its own loader, since Wine's opencl.dll loads no layers. It starts the
// layer that OPENCL_LAYERS names, runs one kernel through that, and prints an element of the
// result. Its argument is the kernel's build options.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_layer.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/os/startup.h"
#include "base/os/system.h"
#include "base/os/windows/win32.h"

enum { COUNT = 1024, ENTRY_COUNT = sizeof(cl_icd_dispatch) / sizeof(void *) };

static cl_icd_dispatch cl;

static void require(bool is_well, const char *what) {
  if (is_well) return;
  fprintf(stderr, "%s failed\n", what);
  exit(1);
}

// Wine 8.0 refuses this call, which the layer needs. The one buffer here is never destroyed.
static cl_int CL_API_CALL never_call_back(cl_mem buffer, void(CL_CALLBACK *notify)(cl_mem, void *),
                                          void *data) {
  (void)buffer;
  (void)notify;
  (void)data;
  return CL_SUCCESS;
}

// The table has what the layer calls for a program like this one.
#define ENTRY(name) .name = (name)
static const cl_icd_dispatch driver = {ENTRY(clBuildProgram),
                                       ENTRY(clCreateBuffer),
                                       ENTRY(clCreateCommandQueue),
                                       ENTRY(clCreateKernel),
                                       ENTRY(clCreateProgramWithBinary),
                                       ENTRY(clCreateProgramWithSource),
                                       ENTRY(clCreateSubBuffer),
                                       ENTRY(clEnqueueCopyBuffer),
                                       ENTRY(clEnqueueMapBuffer),
                                       ENTRY(clEnqueueMarkerWithWaitList),
                                       ENTRY(clEnqueueNDRangeKernel),
                                       ENTRY(clEnqueueReadBuffer),
                                       ENTRY(clFinish),
                                       ENTRY(clFlush),
                                       ENTRY(clGetCommandQueueInfo),
                                       ENTRY(clGetContextInfo),
                                       ENTRY(clGetDeviceInfo),
                                       ENTRY(clGetEventInfo),
                                       ENTRY(clGetEventProfilingInfo),
                                       ENTRY(clGetKernelArgInfo),
                                       ENTRY(clGetKernelInfo),
                                       ENTRY(clGetKernelWorkGroupInfo),
                                       ENTRY(clGetMemObjectInfo),
                                       ENTRY(clGetPlatformInfo),
                                       ENTRY(clGetProgramBuildInfo),
                                       ENTRY(clGetProgramInfo),
                                       ENTRY(clReleaseCommandQueue),
                                       ENTRY(clReleaseContext),
                                       ENTRY(clReleaseEvent),
                                       ENTRY(clReleaseKernel),
                                       ENTRY(clReleaseMemObject),
                                       ENTRY(clReleaseProgram),
                                       ENTRY(clRetainCommandQueue),
                                       ENTRY(clRetainContext),
                                       ENTRY(clRetainEvent),
                                       ENTRY(clRetainKernel),
                                       ENTRY(clRetainMemObject),
                                       ENTRY(clRetainProgram),
                                       ENTRY(clSetEventCallback),
                                       ENTRY(clSetKernelArg),
                                       .clSetMemObjectDestructorCallback = never_call_back,
                                       ENTRY(clWaitForEvents)};

// The layer must outlast FreeLibrary, and where its table has no entry the driver's serves.
static void start_layer(void) {
  const char *path = system_variable("OPENCL_LAYERS");
  wide_path wide;
  require(path && wide_path_of(path, &wide), "finding the layer");
  HMODULE layer = LoadLibraryW(wide.text);
  const pfn_clInitLayer start =
      (pfn_clInitLayer)(void (*)(void))GetProcAddress(layer, "clInitLayer");
  const cl_icd_dispatch *own;
  cl_uint count;
  require(start && !start(ENTRY_COUNT, &driver, &count, &own), "starting the layer");
  FreeLibrary(layer);
  cl = driver;
  for (cl_uint i = 0; i < count; i++) {
    if (((void *const *)own)[i]) ((void **)&cl)[i] = ((void *const *)own)[i];
  }
}

int main(int argc, char **argv) {
  static float values[COUNT];
  const char *source =
      "#include \"factor.h\"\n"
      "kernel void scale(global float *y) { y[get_global_id(0)] *= FACTOR; }\n";
  startup(&argc, &argv);
  start_layer();
  for (int i = 0; i < COUNT; i++) values[i] = (float)i;
  cl_platform_id platform;
  cl_device_id device;
  require(!clGetPlatformIDs(1, &platform, NULL) &&
              !clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL),
          "finding a device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = cl.clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = cl.clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  require(!cl.clBuildProgram(program, 1, &device, argv[1], NULL, NULL), "building");
  cl_kernel kernel = cl.clCreateKernel(program, "scale", NULL);
  cl_mem y = cl.clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
  require(!cl.clSetKernelArg(kernel, 0, sizeof y, &y) &&
              !cl.clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, 0, NULL,
                                         NULL) &&
              !cl.clEnqueueReadBuffer(queue, y, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL),
          "running");
  printf("%g\n", values[7]);
  return 0;
}
