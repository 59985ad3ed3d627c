// A whole T1 file, as far as its template.
#include "generator/walk.h"
#include "tests/fuzz/fuzz.h"
#include "tuner/formats/t1/t1.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const device_info device = paper_device();
  t1_problem *problem;
  gen_template t = {0};
  double count;
  if (!t1_open(as_file(data, size), &problem)) {
    (void)space_count(&problem->space, 10000, &count);
    // Its kernel is itself, as the one file that is sure to be there.
    json_object_set_new(problem->kernel, "KernelFile", json_string(problem->path));
    if (t1_load_template(problem, &device, false, &t)) {
      REQUIRE(!strstr(error_text(), "(T1):") || !strstr(error_text(), " near "));
    } else {
      inputs_taken++;
    }
  }
  gen_template_close(&t);
  t1_close(problem);
  return 0;
}
