#include "base/text.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool reserve(text *t, size_t count) {
  if (t->failed) return false;
  if (t->length + count < t->capacity) return true;
  const size_t capacity = 2 * (t->length + count) + 64;
  char *data = realloc(t->data, capacity);
  if (!data) {
    t->failed = true;
    return false;
  }
  t->data = data;
  t->capacity = capacity;
  return true;
}

void text_add_bytes(text *t, const char *bytes, size_t count) {
  if (!reserve(t, count)) return;
  memcpy(t->data + t->length, bytes, count);
  t->length += count;
  t->data[t->length] = '\0';
}

void text_add(text *t, const char *string) {
  text_add_bytes(t, string, strlen(string));
}

void text_vprintf(text *t, const char *format, va_list args) {
  va_list copy;
  va_copy(copy, args);
  const int count = vsnprintf(NULL, 0, format, copy);
  va_end(copy);
  if (count < 0 || !reserve(t, (size_t)count)) return;
  vsnprintf(t->data + t->length, (size_t)count + 1, format, args);
  t->length += (size_t)count;
}

void text_printf(text *t, const char *format, ...) {
  va_list args;
  va_start(args, format);
  text_vprintf(t, format, args);
  va_end(args);
}

void text_add_json(text *t, const char *string) {
  text_add(t, "\"");
  for (; *string; string++) {
    if (*string == '"' || *string == '\\' || (unsigned char)*string < 0x20) {
      text_printf(t, "\\u%04x", (unsigned)*string);
    } else {
      text_add_bytes(t, string, 1);
    }
  }
  text_add(t, "\"");
}

void text_add_lua(text *t, const char *string) {
  text_add(t, "\"");
  for (const unsigned char *at = (const unsigned char *)string; *at; at++)
    text_printf(t, *at >= ' ' && *at <= '~' && !strchr("\"\\", *at) ? "%c" : "\\%03d", *at);
  text_add(t, "\"");
}

void text_add_exact(text *t, double number) {
  char digits[32];
  for (int count = DBL_DIG; count <= DBL_DECIMAL_DIG; count++) {
    snprintf(digits, sizeof digits, "%.*g", count, number);
    if (strtod(digits, NULL) == number) break;
  }
  text_add(t, digits);
}

// The length of the well-formed, printable UTF-8 character at `s`, or 0.
static size_t printable_length(const unsigned char *s) {
  if (s[0] < 0x80) return (s[0] >= 0x20 && s[0] != 0x7f) || s[0] == '\n' || s[0] == '\t';
  if (s[0] < 0xc2 || s[0] > 0xf4) return 0;
  const size_t length = s[0] < 0xe0 ? 2 : s[0] < 0xf0 ? 3 : 4;
  unsigned code = s[0] & (0x7fU >> length);
  for (size_t i = 1; i < length; i++) {
    if ((s[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (s[i] & 0x3fU);
  }
  static const unsigned least[] = {0, 0, 0xa0, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= least[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

void text_add_printable(text *t, const char *string) {
  while (*string) {
    const size_t length = printable_length((const unsigned char *)string);
    text_add_bytes(t, length ? string : "?", length ? length : 1);
    string += length ? length : 1;
  }
}

bool text_is_identifier(const char *string) {
  static const char allowed[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  return *string > '9' && !string[strspn(string, allowed)];
}

void copy_truncated(char *buffer, size_t size, const char *string) {
  snprintf(buffer, size, "%s", string);
}

const char *text_string(const text *t) {
  return t->data ? t->data : "";
}

void text_free(text *t) {
  free(t->data);
  *t = (text){0};
}
