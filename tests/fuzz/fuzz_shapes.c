// A shape that is taken has a stored form that reads back as itself.
#include "generator/place.h"
#include "runtime/catalog.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static gen_template t;
  const device_info device = paper_device();
  if (!t.name) REQUIRE(catalog_load("fir", NULL, &device, &t) == KW_OK);
  const char *shape = as_string(data, size);
  gen_problem first, second;
  text json = {0};
  arena memory = {0};
  REQUIRE(gen_template_describe(&t, shape, &json) != KW_TEMPLATE);
  (void)gen_place_of(&t, shape, &memory);
  const kw_status status = gen_problem_create(&t, shape, &first);
  REQUIRE(status == KW_OK || status == KW_BAD_SHAPE || status == KW_UNSUPPORTED);
  if (!status) {
    inputs_taken++;
    REQUIRE(!gen_problem_create(&t, first.shape, &second) &&
            !strcmp(first.shape_json, second.shape_json));
    REQUIRE(gen_place_of(&t, first.shape, &memory).sizes);
    gen_problem_free(&second);
  }
  gen_problem_free(&first);
  arena_free(&memory);
  text_free(&json);
  return 0;
}
