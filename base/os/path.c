#include "base/os/path.h"

bool path_is_absolute(const char *path) {
  return path_root_length(path) > 0;
}
