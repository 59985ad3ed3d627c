// An export that is read is written in a form that reads, and writes the same again.
#include "tests/fuzz/fuzz.h"
#include "tuner/formats/exports/export.h"

static bool copy(const text *from, text *to) {
  db *d;
  REQUIRE(!db_open_temporary("fuzzed", &d));
  const bool is_read = !export_read("fuzzed", from, d);
  FILE *out = open_memstream(&to->data, &to->length);
  REQUIRE(!is_read || !export_write(d, &(db_filter){0}, true, out));
  fclose(out);
  db_close(d);
  return is_read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  text given = {0}, first = {0}, second = {0};
  text_add(&given, as_string(data, size));
  if (copy(&given, &first)) {
    inputs_taken++;
    REQUIRE(copy(&first, &second) && !strcmp(first.data, second.data));
  }
  text_free(&given);
  text_free(&first);
  text_free(&second);
  return 0;
}
