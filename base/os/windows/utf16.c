#include "base/os/utf16.h"

#include <windows.h>

// A unit is two bytes, and gives at most three of UTF-8.
enum { UNIT = 2, MOST_BYTES_EACH = 3 };

static bool starts_a_pair(const char *unit, bool is_big_endian) {
  return IS_HIGH_SURROGATE((unsigned char)unit[!is_big_endian] << 8);
}

static void swap_bytes(char *at, size_t units) {
  for (; units > 0; units--, at += UNIT) {
    const char first = at[0];
    at[0] = at[1];
    at[1] = first;
  }
}

utf16_outcome utf16_convert(bool is_big_endian, char **from, size_t *bytes, char **to,
                            size_t *room) {
  for (;;) {
    const size_t given = *bytes / UNIT, fitting = *room / MOST_BYTES_EACH;
    size_t units = given < fitting ? given : fitting;
    if (units && starts_a_pair(*from + (units - 1) * UNIT, is_big_endian)) units--;
    if (units == 0) return given > fitting ? UTF16_NO_ROOM : UTF16_TAKEN;
    if (is_big_endian) swap_bytes(*from, units);
    const int count = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, (const wchar_t *)*from,
                                          (int)units, *to, (int)*room, NULL, NULL);
    if (count == 0) return UTF16_INVALID;
    *from += units * UNIT;
    *bytes -= units * UNIT;
    *to += count;
    *room -= (size_t)count;
  }
}
