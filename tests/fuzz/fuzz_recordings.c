// CSV, T4 and Kernel Tuner caches for `kwhet replay`.
#include "tests/fuzz/fuzz.h"
#include "tuner/formats/recordings/recording.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  recording r;
  if (!recording_read(as_file(data, size), false, &r)) {
    inputs_taken++;
    REQUIRE(r.count > 0 && r.rows.count == r.count);
    for (size_t i = 0; i < r.count; i++) REQUIRE(r.ms[i] >= 0);
  }
  recording_free(&r);
  return 0;
}
