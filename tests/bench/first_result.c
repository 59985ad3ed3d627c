// A new process that gets one result, and prints the clock at main, with a queue, and at the
// result. Its input is a list of words, which start.py writes. Built with BARE, it has no kwhet in
// it.
#include <kwhet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST = 256 };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_mem buffers[MOST];
static kwhet_arg args[MOST];

static void stamp(void) {
  struct timespec clock;
  clock_gettime(CLOCK_MONOTONIC, &clock);
  printf("%lld.%09ld\n", (long long)clock.tv_sec, clock.tv_nsec);
}

static const char *word(void) {
  static char line[4096];
  if (!fgets(line, sizeof line, stdin)) exit(2);
  line[strcspn(line, "\n")] = '\0';
  return line;
}

static size_t number(void) {
  return strtoull(word(), NULL, 10);
}

static void open_device(size_t index) {
  cl_platform_id platforms[MOST];
  cl_device_id devices[MOST];
  cl_uint platform_count = 0, count = 0, more;
  clGetPlatformIDs(MOST, platforms, &platform_count);
  for (cl_uint i = 0; i < platform_count; i++) {
    if (!clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST - count, devices + count, &more))
      count += more;
  }
  if (index >= count) exit(2);
  device = devices[index];
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
}

// Each is a size, and whether it is a buffer's. All hold zeros.
static size_t read_arguments(size_t first) {
  static const cl_ulong zero = 0;
  const size_t count = number();
  for (size_t i = first; i < first + count; i++) {
    args[i] = (kwhet_arg){number(), &zero};
    if (!number()) continue;
    buffers[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, args[i].size, NULL, NULL);
    if (first == 0)
      clEnqueueFillBuffer(queue, buffers[i], &zero, 1, 0, args[i].size, 0, NULL, NULL);
    args[i] = (kwhet_arg){sizeof(cl_mem), &buffers[i]};
  }
  return count;
}

#ifdef BARE
static cl_program build(void) {
  static unsigned char content[1 << 26];
  const unsigned char *start = content;
  const size_t is_binary = number();
  FILE *file = fopen(word(), "rb");
  if (!file) exit(2);
  const size_t size = fread(content, 1, sizeof content, file);
  fclose(file);
  cl_program program =
      is_binary ? clCreateProgramWithBinary(context, 1, &device, &size, &start, NULL, NULL)
                : clCreateProgramWithSource(context, 1, (const char **)&start, &size, NULL);
  return clBuildProgram(program, 1, &device, word(), NULL, NULL) ? NULL : program;
}

// A binding is an argument's position, or past those a size and a value; local memory has no value.
static int launch(cl_program program) {
  cl_kernel kernel = clCreateKernel(program, word(), NULL);
  size_t items[3], group[3] = {0};
  const cl_uint rank = (cl_uint)number();
  for (cl_uint i = 0; i < rank; i++) items[i] = number(), group[i] = number();
  int failed = 0;
  for (cl_uint i = 0, count = (cl_uint)number(); i < count; i++) {
    const size_t position = number(), size = number(), value = number();
    const kwhet_arg arg =
        position < MOST ? args[position] : (kwhet_arg){size, position == MOST ? &value : NULL};
    failed |= clSetKernelArg(kernel, i, arg.size, arg.value);
  }
  return failed || clEnqueueNDRangeKernel(queue, kernel, rank, NULL, items, group[0] ? group : NULL,
                                          0, NULL, NULL);
}

static int enqueue(size_t arg_count) {
  read_arguments(arg_count);
  cl_program program = build();
  int failed = !program;
  for (size_t left = number(); left > 0 && !failed; left--) failed = launch(program);
  return failed;
}
#else
static int enqueue(size_t arg_count) {
  char kernel[256];
  kwhet *k;
  kwhet_plan *plan;
  snprintf(kernel, sizeof kernel, "%s", word());
  return kwhet_open(context, device, NULL, &k) || kwhet_plan_create(k, kernel, word(), &plan) ||
         strcmp(kwhet_plan_info(plan, "built_from"), "binary") != 0 ||
         kwhet_enqueue(plan, queue, arg_count, args, 0, NULL, NULL);
}
#endif

int main(void) {
  stamp();
  open_device(number());
  const size_t arg_count = read_arguments(0);
  clFinish(queue);
  stamp();
  if (enqueue(arg_count) || clFinish(queue)) return 1;
  stamp();
  return 0;
}
