// Statuses, and the calling thread's description of its last failure.
#ifndef KWHET_BASE_ERROR_H
#define KWHET_BASE_ERROR_H

#include <stdbool.h>

// The same values as the public kwhet_status, for the layers that do not include OpenCL.
typedef enum {
  KW_OK,
  KW_INVALID,
  KW_UNKNOWN_KERNEL,
  KW_BAD_SHAPE,
  KW_TEMPLATE,
  KW_UNSUPPORTED,
  KW_BUILD,
  KW_OPENCL,
  KW_DATABASE,
  KW_MEMORY,
  KW_SYSTEM,
  KW_CANCELLED,
} kw_status;

// The build sets this where the compiler's name for standard C's formats is another.
#ifndef PRINTF_STYLE
#define PRINTF_STYLE printf
#endif
#define PRINTF_LIKE(at) __attribute__((format(PRINTF_STYLE, at, (at) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// Replaces the description. error_text() may be among the arguments.
void error_set(const char *format, ...) PRINTF_LIKE(1);
const char *error_text(void);

#define FAIL(status, ...) (error_set(__VA_ARGS__), (kw_status)(status))
// For a function that answers yes or no.
#define FALSE_BECAUSE(...) (error_set(__VA_ARGS__), false)
#define FAIL_MEMORY() FAIL(KW_MEMORY, "out of memory")

// Returns a failure to the caller. Only for functions that hold nothing to clean up.
#define TRY(call)                     \
  do {                                \
    const kw_status tried = (call);   \
    if (tried != KW_OK) return tried; \
  } while (0)

#endif
