#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(uint64_t previous, const void *bytes, size_t count) {
  return XXH64(bytes, count, previous);
}

uint64_t hash_string(uint64_t previous, const char *string) {
  return hash_bytes(previous, string, strlen(string));
}

hash_name hash_to_name(uint64_t hash) {
  hash_name name;
  snprintf(name.hex, sizeof name.hex, "%016" PRIx64, hash);
  return name;
}
