// Filters frame after frame on a machine where nobody has run kwhet. It starts on the default
// variant, has its shape tuned in the background, and ends once it runs on a winner. With --first
// it tunes before the first frame, as a first-run dialogue would. Build: cc frames.c -lkwhet
// -lOpenCL -lm
#include <kwhet.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 512, TAPS = 5 };

static const char shape[] = "rows=512,cols=512,frows=5,fcols=5,edge=clamp";
static float frame[SIDE][SIDE], weights[TAPS][TAPS], result[SIDE][SIDE];

static void require(int ok, const char *why) {
  if (ok) return;
  fprintf(stderr, "frames: %s\n", why ? why : kwhet_error());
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

static int show_progress(void *user, const kwhet_progress *progress) {
  (void)user;
  fprintf(stderr, "\r%3.0f%%, %zu variants: %-45s%s", 100 * progress->fraction, progress->trials,
          progress->activity, progress->fraction < 1 ? "" : "\n");
  return 0;  // A dialogue returns 1 once its Cancel button is pressed.
}

static int clamped(int place) {
  return place < 0 ? 0 : place < SIDE ? place : SIDE - 1;
}

static void draw_frame(int number) {
  for (int r = 0; r < SIDE; r++) {
    for (int c = 0; c < SIDE; c++) frame[r][c] = (float)((r * c + number) % 256);
  }
}

static int is_filtered(void) {
  for (int r = 0; r < SIDE; r++) {
    for (int c = 0; c < SIDE; c++) {
      double sum = 0;
      for (int i = 0; i < TAPS; i++) {
        for (int j = 0; j < TAPS; j++)
          sum += weights[i][j] * frame[clamped(r + i - TAPS / 2)][clamped(c + j - TAPS / 2)];
      }
      if (!(fabs(result[r][c] - sum) < 1e-3)) return 0;
    }
  }
  return 1;
}

static int is_being_tuned(const kwhet_plan *plan) {
  const char *state = kwhet_plan_info(plan, "tuning");
  return !strcmp(state, "waiting") || !strcmp(state, "running");
}

static void run_frames(kwhet_plan *plan, cl_context context, cl_command_queue queue) {
  for (int i = 0; i < TAPS * TAPS; i++) weights[i / TAPS][i % TAPS] = (float)(i + 1) / 325;
  cl_mem image = clCreateBuffer(context, CL_MEM_READ_ONLY, sizeof frame, NULL, NULL);
  cl_mem filter = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof weights, weights, NULL);
  cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof result, NULL, NULL);
  const kwhet_arg args[] = {KWHET_ARG(image), KWHET_ARG(filter), KWHET_ARG(out)};
  for (int number = 1, goes_on = 1; goes_on; number++) {
    goes_on = is_being_tuned(plan);
    require(kwhet_plan_refresh(plan) == KWHET_OK, NULL);
    draw_frame(number);
    clEnqueueWriteBuffer(queue, image, CL_FALSE, 0, sizeof frame, frame, 0, NULL, NULL);
    require(kwhet_enqueue(plan, queue, 3, args, 0, NULL, NULL) == KWHET_OK, NULL);
    clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL);
    require(is_filtered(), "a frame came out wrong");
    const char *origin = kwhet_plan_info(plan, "origin");
    goes_on &= strcmp(origin, "tuned") != 0;
    if (number == 1 || !goes_on)
      printf("Frame %d is right, with the %s variant %s.\n", number, origin,
             kwhet_plan_info(plan, "config"));
  }
  clReleaseMemObject(image);
  clReleaseMemObject(filter);
  clReleaseMemObject(out);
}

int main(int argc, char **argv) {
  cl_device_id device = first_device(CL_DEVICE_TYPE_GPU);
  if (!device) device = first_device(CL_DEVICE_TYPE_ALL);
  require(device != NULL, "there is no OpenCL device; `kwhet devices` says what to install");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);

  kwhet *k;
  kwhet_plan *plan;
  const kwhet_tune_options options = {sizeof options, .seconds = 15, .progress = show_progress};
  const int tunes_first = argc > 1 && !strcmp(argv[1], "--first");
  require(kwhet_open(context, device, NULL, &k) == KWHET_OK, NULL);
  // The frames come out right without tuning, so a failure is only mentioned.
  if (tunes_first ? kwhet_tune(k, "conv2d", shape, &options) : kwhet_tune_in_background(k, NULL))
    fprintf(stderr, "frames: %s\n", kwhet_error());
  require(kwhet_plan_create(k, "conv2d", shape, &plan) == KWHET_OK, NULL);
  run_frames(plan, context, queue);
  if (!strncmp(kwhet_plan_info(plan, "tuning"), "failed", strlen("failed")))
    fprintf(stderr, "frames: the tuning %s\n", kwhet_plan_info(plan, "tuning"));

  kwhet_plan_destroy(plan);
  kwhet_close(k);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
