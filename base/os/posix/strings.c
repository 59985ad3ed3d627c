#include "base/os/strings.h"

#include <string.h>

const char *find_ignoring_case(const char *string, const char *part) {
  return strcasestr(string, part);
}
