// 64-bit hashes for identities and checksums. They are stored, so the function never changes.
#ifndef KWHET_BASE_HASH_H
#define KWHET_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  char hex[17];
} hash_name;

// Each continues from `previous`, which is 0 at the start. Splitting the same bytes differently
// between calls gives a different hash.
uint64_t hash_bytes(uint64_t previous, const void *bytes, size_t count);
uint64_t hash_string(uint64_t previous, const char *string);

hash_name hash_to_name(uint64_t hash);

#endif
