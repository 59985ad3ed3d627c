// A table that is read gives the same numbers when it is written and read again. The first byte
// chooses the type and what is picked.
#include <math.h>

#include "tests/fuzz/fuzz.h"
#include "tuner/formats/csv/csv.h"
#include "tuner/formats/number.h"

static bool read_table(const uint8_t *data, size_t size, const table_request *request,
                       data_array *out) {
  stream in;
  const bool is_read = !stream_open(&in, as_file(data, size), true) && !csv_read(&in, request, out);
  stream_close(&in);
  return is_read;
}

static void read_back(const data_array *first) {
  data_array second = {first->type, first->most_bytes};
  char *bytes;
  size_t size;
  FILE *out = open_memstream(&bytes, &size);
  csv_write(first, ',', out);
  fclose(out);
  REQUIRE(
      read_table((const uint8_t *)bytes, size, &(table_request){.may_be_vector = true}, &second));
  REQUIRE(second.count == first->count && second.rank == first->rank &&
          second.extents[0] == first->extents[0]);
  for (size_t at = 0; at < first->count * first->type->size; at += first->type->size) {
    const double value = element_load(first->type, first->bytes + at).real;
    REQUIRE(isnan(value) || !memcmp(first->bytes + at, second.bytes + at, first->type->size));
  }
  free(bytes);
  free(second.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const table_request requests[] = {{.may_be_vector = true},
                                           {{NULL}},
                                           {{"x"}, 1},
                                           {{"2"}, 1},
                                           {{"t", "3"}, 2},
                                           {.decimal = ','},
                                           {.decimal = '.', .header = HEADER_YES},
                                           {{"1"}, 1}};
  if (size == 0) return 0;
  data_array a = {&element_types[data[0] / 8 % 10], 1 << 22};
  if (read_table(data + 1, size - 1, &requests[data[0] % 8], &a)) {
    inputs_taken++;
    REQUIRE(a.count > 0 && a.count == a.extents[0] * (a.rank == 2 ? a.extents[1] : 1));
    read_back(&a);
  }
  free(a.bytes);
  return 0;
}
