#include "base/hex.h"

#include <string.h>

#include "base/memory.h"

static const char alphabet[] = "0123456789abcdef";

char *hex_encode(const void *bytes, size_t count) {
  char *digits = must_alloc(2 * count + 1, 1);
  for (size_t i = 0; i < count; i++) {
    const unsigned char byte = ((const unsigned char *)bytes)[i];
    digits[2 * i] = alphabet[byte >> 4];
    digits[2 * i + 1] = alphabet[byte & 15];
  }
  return digits;
}

static unsigned value_of(char digit) {
  return (unsigned)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
}

unsigned char *hex_decode(const char *digits, size_t *count) {
  const size_t length = strspn(digits, alphabet);
  *count = length / 2;
  if (digits[length] || length % 2) return NULL;
  unsigned char *bytes = must_alloc(*count + 1, 1);
  for (size_t i = 0; i < *count; i++)
    bytes[i] = (unsigned char)(value_of(digits[2 * i]) << 4 | value_of(digits[2 * i + 1]));
  return bytes;
}
