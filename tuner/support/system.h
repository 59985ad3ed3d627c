// The command's view of memory and time. Unlike the library, it exits when memory runs out.
#ifndef KWHET_TUNER_SUPPORT_SYSTEM_H
#define KWHET_TUNER_SUPPORT_SYSTEM_H

#include <stddef.h>

#include "base/arena.h"

// Returns `block` unless it is NULL.
void *must_have(void *block) __attribute__((returns_nonnull));
void *must_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
// Makes room for element `count` of an array that only this function has allocated.
void *must_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
const char *must_keep(arena *memory, const char *string) __attribute__((returns_nonnull));

#define APPEND(array, count, ...) \
  ((array) = must_grow(array, count, sizeof *(array)), (array)[(count)++] = (__VA_ARGS__))

// Seconds on a clock that only moves forwards, and that all processes share.
double now(void);

#endif
