#include "runtime/log.h"

#include <stdio.h>

#include "base/os/system.h"
#include "base/text.h"

bool log_is_on(void) {
  const char *wanted = system_variable("KWHET_LOG");
  return wanted && *wanted;
}

// One call of fprintf keeps the lines of several threads apart.
__attribute__((format(PRINTF_STYLE, 1, 0))) static void print(const char *format, va_list args) {
  text line = {0};
  text_vprintf(&line, format, args);
  fprintf(stderr, "kwhet: %s\n", text_string(&line));
  text_free(&line);
}

void log_line(const char *format, ...) {
  va_list args;
  va_start(args, format);
  if (log_is_on()) print(format, args);
  va_end(args);
}

void log_print(const char *format, ...) {
  va_list args;
  va_start(args, format);
  print(format, args);
  va_end(args);
}
