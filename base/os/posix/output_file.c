#include "base/os/output_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/os/file.h"

static kw_status refuse(const output_file *out) {
  return FAIL(KW_SYSTEM, "cannot write %s: %s", text_string(&out->path), strerror(errno));
}

// A link is followed, and a pipe or device is written as it is.
kw_status output_open(output_file *out, const char *path) {
  *out = (output_file){.stream = stdout};
  if (!path || !strcmp(path, "-")) return KW_OK;
  struct stat facts;
  const bool exists = stat(path, &facts) == 0, is_special = exists && !S_ISREG(facts.st_mode);
  char *real = is_special ? NULL : realpath(path, NULL);
  text_add(&out->path, real ? real : path);
  free(real);
  out->stream = NULL;
  if (exists && access(path, W_OK) != 0) return refuse(out);
  if (!is_special) text_printf(&out->draft, "%s.%d.part", text_string(&out->path), getpid());
  out->stream = fopen(is_special ? path : must_have(out->draft.data), "we");
  if (out->stream && exists && !is_special) fchmod(fileno(out->stream), facts.st_mode & 0777);
  return out->stream ? KW_OK : refuse(out);
}

kw_status output_close(output_file *out, kw_status status) {
  if (out->stream && out->stream != stdout) {
    const bool failed = ferror(out->stream) != 0;
    if ((fclose(out->stream) || failed) && !status) status = refuse(out);
    if (out->draft.length && !status && rename(out->draft.data, out->path.data))
      status = refuse(out);
    if (out->draft.length && status) unlink(out->draft.data);
  }
  text_free(&out->path);
  text_free(&out->draft);
  out->stream = NULL;
  return status;
}

kw_status output_flush(output_file *out) {
  return fflush(out->stream) || ferror(out->stream) ? refuse(out) : KW_OK;
}

// A named pipe is not checked: opening and closing it would give its reader an end of file.
kw_status output_check(const char *path) {
  if (file_inspect(path).kind == FILE_PIPE) return KW_OK;
  output_file out;
  const kw_status status = output_open(&out, path);
  (void)output_close(&out, KW_SYSTEM);
  return status;
}
