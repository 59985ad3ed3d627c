#include "tuner/support/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void *must_have(void *block) {
  if (block) return block;
  fputs("kwhet: out of memory\n", stderr);
  exit(1);
}

void *must_alloc(size_t count, size_t size) {
  return must_have(calloc(count ? count : 1, size ? size : 1));
}

// The capacity is the smallest power of two that is at least the count.
void *must_grow(void *array, size_t count, size_t size) {
  if (count & (count - 1)) return array;
  return must_have(realloc(array, (count ? 2 * count : 1) * size));
}

const char *must_keep(arena *memory, const char *string) {
  return must_have(arena_string(memory, string));
}

double now(void) {
  struct timespec clock;
  clock_gettime(CLOCK_MONOTONIC, &clock);
  return (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
}
