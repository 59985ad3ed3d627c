// A .npy file that is read gives the same array when it is written and read again.
#include "tests/fuzz/fuzz.h"
#include "tuner/formats/arrays/binary.h"

static bool read_npy(const uint8_t *data, size_t size, data_array *out) {
  stream in;
  npy_header header = {0};
  const bool is_read = !stream_open(&in, as_file(data, size), true) &&
                       !npy_read_header(&in, &header) && !npy_read(&in, &header, out);
  npy_header_free(&header);
  stream_close(&in);
  return is_read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  data_array first = {&element_types[size % 10], 1 << 22}, second = first;
  if (read_npy(data, size, &first)) {
    inputs_taken++;
    char *bytes;
    FILE *out = open_memstream(&bytes, &size);
    npy_write(&first, out);
    fclose(out);
    REQUIRE(read_npy((const uint8_t *)bytes, size, &second) && second.count == first.count);
    REQUIRE(!memcmp(first.extents, second.extents, sizeof first.extents));
    REQUIRE(!memcmp(first.bytes, second.bytes, first.count * first.type->size));
    free(bytes);
  }
  free(first.bytes);
  free(second.bytes);
  return 0;
}
