#include "base/os/output_file.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

FILE *output_open_stream(const char *path, text *resolved, text *draft) {
  struct stat facts;
  const bool exists = stat(path, &facts) == 0, is_special = exists && !S_ISREG(facts.st_mode);
  char *real = is_special ? NULL : realpath(path, NULL);
  text_add(resolved, real ? real : path);
  free(real);
  if (exists && access(path, W_OK) != 0) return NULL;
  if (!is_special) text_printf(draft, "%s.%d.part", text_string(resolved), getpid());
  FILE *stream = fopen(is_special ? path : must_have(draft->data), "we");
  if (stream && exists && !is_special) fchmod(fileno(stream), facts.st_mode & 0777);
  return stream;
}
