// A growing string. A zeroed one is empty. After a failed allocation it ignores what is added, so
// that a caller checks once, at the end.
#ifndef KWHET_BASE_TEXT_H
#define KWHET_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

typedef struct {
  char *data;
  size_t length, capacity;
  bool failed;
} text;

// A file held in memory.
typedef struct {
  const char *name, *content;
} named_text;

void text_add_bytes(text *t, const char *bytes, size_t count);
void text_add(text *t, const char *string);
void text_printf(text *t, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(text *t, const char *format, va_list args)
    __attribute__((format(PRINTF_STYLE, 2, 0)));
// Adds `string` as a JSON string, quotes included.
void text_add_json(text *t, const char *string);
// Adds `string` with bad UTF-8 and control characters other than line feeds replaced by '?'.
void text_add_printable(text *t, const char *string);
// Adds `string` as a Lua string, quotes included.
void text_add_lua(text *t, const char *string);
// Adds the shortest text that reads back as the same finite number.
void text_add_exact(text *t, double number);
// Whether it is a name in C.
bool text_is_identifier(const char *string);
// Copies as much of `string` as fits, and a zero after it.
void copy_truncated(char *buffer, size_t size, const char *string);
// Never NULL.
const char *text_string(const text *t);
void text_free(text *t);

#endif
