// PoCL's binary holds whatever machine code its cache has at that moment, so two of one build can
// differ. But its header ends with a digest of the source, the options and the device.
#include "runtime/layer/follow/binaries.h"

#include <stdbool.h>
#include <string.h>

#include "base/hash.h"

static const char pocl_magic[] = "poclbin";
enum { DIGEST_LENGTH = 40, SLASH_AT = 2, MOST_HEADER_BYTES = 96 };

// Such as "PE/GJAALHANOIJKOAOMHKEBMOGEDMJHLKFMMACOK". With its cache off, PoCL has none.
static bool is_digest(const unsigned char *at) {
  for (size_t i = 0; i < DIGEST_LENGTH; i++) {
    if (i == SLASH_AT ? at[i] != '/' : at[i] < 'A' || at[i] > 'P') return false;
  }
  return true;
}

uint64_t binary_hash(const unsigned char *binary, size_t size) {
  const bool is_pocl = size >= MOST_HEADER_BYTES && !memcmp(binary, pocl_magic, sizeof pocl_magic);
  for (size_t at = 0; is_pocl && at + DIGEST_LENGTH <= MOST_HEADER_BYTES; at++) {
    if (is_digest(binary + at)) return hash_bytes(0, binary + at, DIGEST_LENGTH);
  }
  return hash_bytes(0, binary, size);
}
