#include "base/os/path.h"

bool path_is_absolute(const char *path) {
  return path_root_length(path) > 0;
}

bool path_has_program(const char *name) {
  text path = {0};
  const bool is_found = path_add_program(NULL, name, &path);
  text_free(&path);
  return is_found;
}
