#include "base/os/output_file.h"

#include <errno.h>
#include <string.h>

#include "base/os/file.h"

static kw_status refuse(const output_file *out) {
  return FAIL(KW_SYSTEM, "cannot write %s: %s", text_string(&out->path), strerror(errno));
}

kw_status output_open(output_file *out, const char *path) {
  *out = (output_file){.stream = stdout};
  if (!path || !strcmp(path, "-")) return KW_OK;
  out->stream = output_open_stream(path, &out->path, &out->draft);
  return out->stream ? KW_OK : refuse(out);
}

kw_status output_close(output_file *out, kw_status status) {
  if (out->stream && out->stream != stdout) {
    const bool failed = ferror(out->stream) != 0;
    if ((fclose(out->stream) || failed) && !status) status = refuse(out);
    if (out->draft.length && !status) status = file_rename(out->draft.data, out->path.data);
    if (out->draft.length && status) file_remove(out->draft.data);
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
