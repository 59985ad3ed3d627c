// Runs a target on each file that is named, in place of libFuzzer.
#include "base/os/file.h"
#include "tests/fuzz/fuzz.h"

int main(int count, char **paths) {
  REQUIRE(count > 1);
  for (int i = 1; i < count; i++) {
    text content = {0};
    puts(paths[i]);
    fflush(stdout);
    REQUIRE(file_read(paths[i], 1 << 24, &content) == KW_OK);
    LLVMFuzzerTestOneInput((const uint8_t *)text_string(&content), content.length);
    text_free(&content);
  }
  REQUIRE(inputs_taken > 0);
  return 0;
}
