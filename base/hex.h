// Bytes as hexadecimal text. The caller frees each result.
#ifndef KWHET_BASE_HEX_H
#define KWHET_BASE_HEX_H

#include <stddef.h>

char *hex_encode(const void *bytes, size_t count);
// The bytes, with a zero after them. NULL if `digits` is not what hex_encode makes.
unsigned char *hex_decode(const char *digits, size_t *count);

#endif
