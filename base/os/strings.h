// What POSIX adds to standard C's strings: strcasecmp, strncasecmp, strndup and the function below.
#ifndef KWHET_BASE_OS_STRINGS_H
#define KWHET_BASE_OS_STRINGS_H

#include <string.h>

#ifdef _WIN32
char *strndup(const char *string, size_t most);
#else
#include <strings.h>
#endif

// Like strstr.
const char *find_ignoring_case(const char *string, const char *part);

#endif
