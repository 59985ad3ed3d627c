// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker gives these
// names.
#include "tests/device/accounting.h"

#include <CL/cl.h>
#include <malloc.h>
#include <sqlite3.h>
#include <string.h>

#include "base/error.h"
#include "base/os/system.h"

#ifdef _WIN32
#define malloc_usable_size _msize
#endif

accounts books;

static bool fails(void) {
  books.attempts++;
  return books.failing && (books.attempts == books.failing ||
                           (books.keeps_failing && books.attempts > books.failing));
}

static void *count(void *block, long sign) {
  if (block) books.blocks += sign;
  if (block) books.bytes += sign * (long)malloc_usable_size(block);
  return block;
}

void *__real_realloc(void *block, size_t size);
void __real_free(void *block);

void *__wrap_realloc(void *block, size_t size) {
  return fails() ? NULL : count(__real_realloc(count(block, -1), size), 1);
}

void *__wrap_malloc(size_t size) {
  return __wrap_realloc(NULL, size);
}

void *__wrap_calloc(size_t elements, size_t size) {
  void *block = __wrap_malloc(elements * size);
  return block ? memset(block, 0, elements * size) : NULL;
}

char *__wrap_strdup(const char *string) {
  char *copy = __wrap_malloc(strlen(string) + 1);
  return copy ? memcpy(copy, string, strlen(string) + 1) : NULL;
}

void __wrap_free(void *block) {
  __real_free(count(block, -1));
}

static sqlite3_mem_methods usual;

static void *sqlite_malloc(int size) {
  return fails() ? NULL : usual.xMalloc(size);
}

static void *sqlite_realloc(void *block, int size) {
  return fails() ? NULL : usual.xRealloc(block, size);
}

void accounting_start(void) {
  // MinGW-w64 allocates a thread's variables when they are first used, and keeps them.
  error_set("%s%s", system_error_text(0), system_variable("PATH"));
  sqlite3_config(SQLITE_CONFIG_GETMALLOC, &usual);
  sqlite3_mem_methods failing = usual;
  failing.xMalloc = sqlite_malloc;
  failing.xRealloc = sqlite_realloc;
  sqlite3_config(SQLITE_CONFIG_MALLOC, &failing);
}

#define CHANGE(name, type, by)        \
  cl_int __real_##name(type object);  \
  cl_int __wrap_##name(type object) { \
    books.objects += (by);            \
    return __real_##name(object);     \
  }
#define KIND(name, type) CHANGE(clRetain##name, type, 1) CHANGE(clRelease##name, type, -1)

KIND(Context, cl_context)
KIND(CommandQueue, cl_command_queue)
KIND(MemObject, cl_mem)
KIND(Program, cl_program)
KIND(Kernel, cl_kernel)
KIND(Event, cl_event)

#define CREATE(type, name, parameters, arguments)         \
  type __real_##name parameters;                          \
  type __wrap_##name parameters {                         \
    if (code) *code = CL_OUT_OF_HOST_MEMORY;              \
    type made = fails() ? NULL : __real_##name arguments; \
    books.objects += made != NULL;                        \
    return made;                                          \
  }

CREATE(cl_mem, clCreateBuffer,
       (cl_context c, cl_mem_flags flags, size_t size, void *data, cl_int *code),
       (c, flags, size, data, code))
CREATE(cl_kernel, clCreateKernel, (cl_program p, const char *name, cl_int *code), (p, name, code))
CREATE(cl_program, clCreateProgramWithSource,
       (cl_context c, cl_uint n, const char **lines, const size_t *sizes, cl_int *code),
       (c, n, lines, sizes, code))
CREATE(cl_program, clCreateProgramWithBinary,
       (cl_context c, cl_uint n, const cl_device_id *devices, const size_t *sizes,
        const unsigned char **bytes, cl_int *each, cl_int *code),
       (c, n, devices, sizes, bytes, each, code))

#define LAUNCH                                                                               \
  (cl_command_queue q, cl_kernel k, cl_uint rank, const size_t *offset, const size_t *items, \
   const size_t *group, cl_uint n, const cl_event *waits, cl_event *event)
cl_int __real_clEnqueueNDRangeKernel LAUNCH;
cl_int __wrap_clEnqueueNDRangeKernel LAUNCH {
  const cl_int code =
      fails() ? CL_OUT_OF_HOST_MEMORY
              : __real_clEnqueueNDRangeKernel(q, k, rank, offset, items, group, n, waits, event);
  books.objects += !code && event;
  return code;
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
