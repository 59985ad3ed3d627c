// Counts what kwhet allocates, through the linker's --wrap and SQLite's allocator, and can make it
// fail.
#ifndef KWHET_TESTS_DEVICE_ACCOUNTING_H
#define KWHET_TESTS_DEVICE_ACCOUNTING_H

#include <stdbool.h>

typedef struct {
  long blocks, bytes, objects;  // alive: on the heap, and references to OpenCL objects
  long attempts;                // allocations of either kind so far
  long failing;                 // the attempt that fails, or 0
  bool keeps_failing;           // as do all after it
} accounts;

extern accounts books;

// To be called before SQLite is used.
void accounting_start(void);

#endif
