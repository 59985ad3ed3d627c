#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[4096];

void error_set(const char *format, ...) {
  char next[sizeof last_error];
  va_list args;
  va_start(args, format);
  if (vsnprintf(next, sizeof next, format, args) < 0) next[0] = '\0';
  va_end(args);
  memcpy(last_error, next, strlen(next) + 1);
}

const char *error_text(void) {
  return last_error;
}
