// Whatever `kwhet new` writes for a kernel's file is a template that loads.
#include "runtime/catalog.h"
#include "tests/fuzz/fuzz.h"
#include "tuner/formats/kernels/outline.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const device_info device = paper_device();
  outline *o = calloc(1, sizeof *o);
  text code = {0};
  gen_template t = {0};
  if (!outline_read(o, as_file(data, size), NULL, "f")) {
    inputs_taken++;
    outline_write(o, "f", "k.cl", &code);
    const named_text files[] = {{"f.lua", code.data}, {"k.cl", ""}};
    REQUIRE(!bundle_open_files(&t.files, "", files, COUNT_OF(files)) &&
            !catalog_load_files(&t, &device));
  }
  gen_template_close(&t);
  text_free(&code);
  outline_free(o);
  free(o);
  return 0;
}
