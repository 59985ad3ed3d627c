// The only output of the library and the layer, which KWHET_LOG turns on.
#ifndef KWHET_RUNTIME_LOG_H
#define KWHET_RUNTIME_LOG_H

#include "base/error.h"

bool log_is_on(void);
// These print "kwhet: ", the text and a line feed to standard error: the first only if the log is
// on. The second does not read the environment, and so suits a thread of the library's own.
void log_line(const char *format, ...) PRINTF_LIKE(1);
void log_print(const char *format, ...) PRINTF_LIKE(1);

#endif
