// A T1 expression gives a value or is refused in kwhet's own words, and never with an error of
// Lua's.
#include <math.h>

#include "tests/fuzz/fuzz.h"
#include "tuner/formats/t1/expression.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  scope s = {.names = {"a", "b", "c", "s"},
             .values = {{VALUE_WHOLE, .whole = 6},
                        {VALUE_WHOLE, .whole = -4},
                        {VALUE_REAL, .real = 2.5},
                        {VALUE_TEXT, .text = "x"}},
             .count = 4,
             .watched = 4};
  arena memory = {0};
  expression e;
  value result;
  if (expression_parse(as_string(data, size), &s, &e) ||
      expression_evaluate(&e, &s, &memory, &result)) {
    REQUIRE(strncmp(error_text(), "[string ", 8) != 0);
  } else {
    inputs_taken++;
    REQUIRE(result.kind != VALUE_NONE && (result.kind != VALUE_REAL || isfinite(result.real)));
  }
  arena_free(&memory);
  scope_close(&s);
  return 0;
}
