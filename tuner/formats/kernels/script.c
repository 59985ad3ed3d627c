#include "tuner/formats/kernels/script.h"

#include <stdlib.h>

#include "base/memory.h"
#include "tuner/formats/kernels/tree.h"

kw_status kernel_script_run(const char *folder, const named_text *files, size_t count,
                            const char *device_json, gen_strings *out) {
  gen_template *t = must_alloc(1, sizeof *t);
  kw_status status = bundle_open_files(&t->files, folder, files, count);
  t->files.kind = BUNDLE_FOLDER;
  t->files.read_tree = tree_read;
  if (!status) status = gen_run_script(t, device_json, out);
  gen_template_close(t);
  free(t);
  return status;
}
