// Comparing text without regard to case, which standard C cannot do: strcasecmp, strncasecmp, and
// the function below.
#ifndef KWHET_BASE_OS_STRINGS_H
#define KWHET_BASE_OS_STRINGS_H

#include <strings.h>

// Like strstr.
const char *find_ignoring_case(const char *string, const char *part);

#endif
