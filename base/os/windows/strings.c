#include "base/os/strings.h"

#include <stdlib.h>

char *strndup(const char *string, size_t most) {
  const size_t length = strnlen(string, most);
  char *copy = calloc(length + 1, 1);
  return copy ? memcpy(copy, string, length) : NULL;
}

const char *find_ignoring_case(const char *string, const char *part) {
  const size_t length = strlen(part);
  for (; strncasecmp(string, part, length) != 0; string++) {
    if (!*string) return NULL;
  }
  return string;
}
