// Removes a high tone from a signal with a 58-tap low-pass filter, on a GPU if there is one.
// Build: cc filter.c -lkwhet -lOpenCL -lm
#include <kwhet.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 1200000, TAPS = 58 };

static float signal[SAMPLES], filter[TAPS], result[SAMPLES];

static void require(int ok, const char *why) {
  if (ok) return;
  fprintf(stderr, "filter: %s\n", why ? why : kwhet_error());
  exit(1);
}

static cl_device_id first_device(cl_device_type type) {
  cl_platform_id platforms[16];
  cl_uint count = 0;
  cl_device_id device = NULL;
  clGetPlatformIDs(16, platforms, &count);
  for (cl_uint i = 0; i < count && i < 16; i++) {
    if (clGetDeviceIDs(platforms[i], type, 1, &device, NULL) == CL_SUCCESS) return device;
  }
  return NULL;
}

static double low_tone(double i) {
  return sin(0.01 * i);
}

// Two tones, and a Hann window that passes the low one.
static void make_inputs(void) {
  for (int i = 0; i < SAMPLES; i++) signal[i] = (float)(low_tone(i) + 0.5 * sin(2.0 * i));
  for (int k = 0; k < TAPS; k++)
    filter[k] = (float)((1 - cos(2 * acos(-1) * (k + 0.5) / TAPS)) / TAPS);
}

int main(void) {
  cl_device_id device = first_device(CL_DEVICE_TYPE_GPU);
  if (!device) device = first_device(CL_DEVICE_TYPE_ALL);
  require(device != NULL, "there is no OpenCL device; `kwhet devices` says what to install");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  make_inputs();
  cl_mem x = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof signal, signal, NULL);
  cl_mem h = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof filter, filter, NULL);
  cl_mem y = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof result, NULL, NULL);

  kwhet *k;
  kwhet_plan *plan;
  const kwhet_arg args[] = {KWHET_ARG(x), KWHET_ARG(h), KWHET_ARG(y)};
  require(kwhet_open(context, device, NULL, &k) == KWHET_OK, NULL);
  require(kwhet_plan_create(k, "fir", "n=1.2M,taps=58", &plan) == KWHET_OK, NULL);
  require(kwhet_enqueue(plan, queue, 3, args, 0, NULL, NULL) == KWHET_OK, NULL);
  require(!clEnqueueReadBuffer(queue, y, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL),
          "reading the result failed");

  // The filter delays the signal by half its length.
  double left = 0;
  for (int i = TAPS; i < SAMPLES; i++)
    left = fmax(left, fabs(result[i] - low_tone(i - (TAPS - 1) / 2.0)));
  printf("Filtered %d samples with the %s variant %s.\n", SAMPLES, kwhet_plan_info(plan, "origin"),
         kwhet_plan_info(plan, "config"));
  printf("The distance from the pure low tone fell from 0.5 to %.4f.\n", left);

  kwhet_plan_destroy(plan);
  kwhet_close(k);
  clReleaseMemObject(x);
  clReleaseMemObject(h);
  clReleaseMemObject(y);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return left < 0.01 ? 0 : 1;
}
