// Allocation for the command, which exits when memory runs out. The library must not use it.
#ifndef KWHET_BASE_MEMORY_H
#define KWHET_BASE_MEMORY_H

#include <stddef.h>

#include "base/arena.h"
#include "base/hash_index.h"
#include "base/text.h"

// Returns `block` unless it is NULL.
void *must_have(void *block) __attribute__((returns_nonnull));
void *must_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
// Makes room for element `count` of an array that only this function has allocated.
void *must_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

#define APPEND(array, count, ...) \
  ((array) = must_grow(array, count, sizeof *(array)), (array)[(count)++] = (__VA_ARGS__))

// Like sprintf. The result lasts until the command exits, so this is for what is printed once, and
// not for each row of a large file.
const char *must_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

// As index_try_put.
void index_put(hash_index *index, uint64_t hash, size_t position);

// These allocate in an arena.
void *must_alloc_in(arena *memory, size_t count, size_t size) __attribute__((returns_nonnull));
const char *must_keep(arena *memory, const char *string) __attribute__((returns_nonnull));
// Frees the text.
const char *must_keep_text(arena *memory, text *t) __attribute__((returns_nonnull));

#endif
