// Writing an array as a table.
#include <float.h>
#include <math.h>

#include "tuner/formats/csv/csv.h"

// A float always has a point or an exponent, so that no reader takes a row for one number.
static void write_float(double value, bool is_single, FILE *out) {
  char digits[32];
  for (int count = is_single ? FLT_DIG + 1 : DBL_DIG; count <= DBL_DECIMAL_DIG; count++) {
    snprintf(digits, sizeof digits, "%.*g", count, isnan(value) ? NAN : value);
    if (!isfinite(value) || (is_single ? strtof(digits, NULL) : strtod(digits, NULL)) == value)
      break;
  }
  fputs(digits, out);
  if (!strpbrk(digits, ".en")) fputs(".0", out);
}

void csv_write(const data_array *a, char separator, FILE *out) {
  const size_t each = element_number_count(a->type);
  const size_t width = each * (a->rank > 1 ? a->extents[a->rank - 1] : 1);
  for (size_t i = 0; i < a->count * each; i++) {
    const element_part number = element_number_at(a->type, i);
    const void *bytes = a->bytes + number.offset;
    if (number.type->kind == ELEMENT_FLOAT) {
      write_float(element_load(number.type, bytes).real, number.type->size < 8, out);
    } else {
      fputs(element_format(number.type, bytes, 0).text, out);
    }
    fputc((i + 1) % width ? separator : '\n', out);
  }
}
