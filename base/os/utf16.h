// Turning a stream of UTF-16 into UTF-8.
#ifndef KWHET_BASE_OS_UTF16_H
#define KWHET_BASE_OS_UTF16_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
  UTF16_TAKEN,  // all of it, but for a character that is not yet whole
  UTF16_NO_ROOM,
  UTF16_INVALID,
  UTF16_UNSUPPORTED,
} utf16_outcome;

// Moves `*from` and `*to` past what it converts, and takes that off `*bytes` and `*room`. It may
// change the bytes that it has converted.
utf16_outcome utf16_convert(bool is_big_endian, char **from, size_t *bytes, char **to,
                            size_t *room);

#endif
