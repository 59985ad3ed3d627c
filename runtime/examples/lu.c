// A blocked LU factorisation, in place. The host factors each narrow panel, and gemm does nearly
// all the work: it takes three blocks of the one matrix, and nothing is copied on the device.
#include <kwhet.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 500, BLOCK = 63 };

static float matrix[N][N], expected[N][N];

static void check(int failed, const char *message) {
  if (!failed) return;
  fprintf(stderr, "lu: %s\n", message);
  exit(1);
}

static void check_kwhet(kwhet_status status) {
  check(status != KWHET_OK, kwhet_error());
}

// Eliminates the columns from `first` up to `end`. It leaves alone the block that starts at row and
// column `end`.
static void eliminate(float a[N][N], size_t first, size_t end) {
  for (size_t k = first; k < end; k++) {
    for (size_t i = k + 1; i < N; i++) {
      a[i][k] /= a[k][k];
      for (size_t j = k + 1; j < (i < end ? N : end); j++) a[i][j] -= a[i][k] * a[k][j];
    }
  }
}

// Moves the rows and columns from `first` up to `end`, from the diagonal on, to the device or back.
static void move_panels(cl_command_queue queue, cl_mem buffer, size_t first, size_t end,
                        int to_device) {
  const size_t pitch = sizeof matrix[0], corner[3] = {first * sizeof(float), first, 0};
  const size_t panels[2][3] = {{(end - first) * sizeof(float), N - first, 1},
                               {(N - first) * sizeof(float), end - first, 1}};
  for (size_t i = 0; i < 2; i++) {
    const cl_int error =
        to_device ? clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, corner, corner, panels[i],
                                             pitch, 0, pitch, 0, matrix, 0, NULL, NULL)
                  : clEnqueueReadBufferRect(queue, buffer, CL_TRUE, corner, corner, panels[i],
                                            pitch, 0, pitch, 0, matrix, 0, NULL, NULL);
    check(error, "cannot copy a panel");
  }
}

// Takes the product of the two panels off the block that is left.
static void update(kwhet *k, cl_command_queue queue, cl_mem buffer, size_t first, size_t end) {
  const float minus_one = -1, one = 1;
  const kwhet_arg args[] = {KWHET_ARG(minus_one),
                            {sizeof(cl_mem), &buffer},
                            {sizeof(cl_mem), &buffer},
                            KWHET_ARG(one),
                            {sizeof(cl_mem), &buffer}};
  const size_t offsets[] = {0, end * N + first, first * N + end, 0, end * N + end};
  char shape[128];
  snprintf(shape, sizeof shape, "m=%zu,n=%zu,k=%zu,lda=%d,ldb=%d,ldc=%d", N - end, N - end,
           end - first, N, N, N);
  kwhet_plan *plan;
  check_kwhet(kwhet_plan_create(k, "gemm", shape, &plan));
  check_kwhet(kwhet_enqueue_at(plan, queue, 5, args, offsets, 0, NULL, NULL));
  kwhet_plan_destroy(plan);
}

static void factor(cl_device_id device) {
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof matrix, matrix, NULL);
  check(!queue || !buffer, "cannot use the device");
  kwhet *k;
  check_kwhet(kwhet_open(context, device, NULL, &k));
  for (size_t first = 0; first < N; first += BLOCK) {
    const size_t end = first + BLOCK < N ? first + BLOCK : N;
    move_panels(queue, buffer, first, end, 0);
    eliminate(matrix, first, end);
    move_panels(queue, buffer, first, end, 1);
    update(k, queue, buffer, first, end);
  }
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof matrix, matrix, 0, NULL, NULL),
        "cannot read the result");
  kwhet_close(k);
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

int main(void) {
  cl_platform_id platform;
  cl_device_id device = NULL;
  char name[256] = "";
  check(clGetPlatformIDs(1, &platform, NULL) ||
            clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL),
        "there is no OpenCL device");
  clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
  // With a heavy diagonal, no pivoting is needed.
  for (size_t i = 0; i < N; i++) {
    for (size_t j = 0; j < N; j++)
      matrix[i][j] = expected[i][j] = sinf((float)(i * j % 1009 + i)) + (i == j ? 100.0F : 0.0F);
  }
  factor(device);
  eliminate(expected, 0, N);
  size_t wrong = 0;
  for (size_t i = 0; i < N; i++) {
    for (size_t j = 0; j < N; j++)
      wrong += !(fabsf(matrix[i][j] - expected[i][j]) <= 1e-4F * (1 + fabsf(expected[i][j])));
  }
  check(wrong > 0, "the factors differ from the host's");
  printf("The LU factors of %d x %d, made in place on %s, match the host's.\n", N, N, name);
  return 0;
}
