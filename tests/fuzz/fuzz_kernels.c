// The input is Clang's JSON, and after a zero byte the source that it is of. Whatever those hold,
// the result must be a tree whose brackets match.
#include <string.h>

#include "tests/fuzz/fuzz.h"
#include "tuner/formats/kernels/tree.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  text whole = {0}, tree = {0};
  text_add_bytes(&whole, (const char *)data, size);
  const char *json = text_string(&whole);
  const size_t length = strlen(json);
  const char *source = json + length + (length < size);
  tree_from_json(json, length, source, source, &tree);
  long depth = 0;
  for (const char *at = text_string(&tree); *at; at++) {
    depth += (*at == '(') - (*at == ')');
    REQUIRE(depth >= 0);
  }
  REQUIRE(depth == 0);
  inputs_taken += !strstr(text_string(&tree), "( refusal ");
  text_free(&whole);
  text_free(&tree);
  return 0;
}
