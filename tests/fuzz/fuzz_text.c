// Kernel text either expands, or fails at a place in the template.
#include "generator/variant.h"
#include "runtime/catalog.h"
#include "tests/fuzz/fuzz.h"
#include "tuner/engine/worker/merge.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const named_text files[] = {
      {"t.lua",
       template_with("params = { param('tile', { 4 }) }, defines = true, source = file 'k.cl'")},
      {"k.cl", as_string(data, size)}};
  const device_info device = paper_device();
  gen_template t = {0};
  gen_variant v = {0};
  text merged = {0};
  kw_status status = bundle_open_files(&t.files, "", files, COUNT_OF(files));
  if (!status) status = catalog_load_files(&t, &device);
  if (!status) status = gen_variant_default(&t, "n=8", &v);
  REQUIRE(status == KW_OK || (status == KW_TEMPLATE && strchr(error_text(), ':')));
  inputs_taken += !status;
  if (!status) merge_source(&merged, v.source, "_1");
  text_free(&merged);
  gen_variant_free(&v);
  gen_template_close(&t);
  return 0;
}
