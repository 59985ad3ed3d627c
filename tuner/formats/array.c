#include "tuner/formats/array.h"

#include <stdlib.h>

#include "base/text.h"
#include "tuner/formats/figures.h"

kw_status array_check_count(const data_array *a, double count, const char *path) {
  if (count * (double)a->type->size <= (double)a->most_bytes) return KW_OK;
  return FAIL(KW_UNSUPPORTED, "%s holds more than the device's largest buffer, which is %s", path,
              format_bytes((double)a->most_bytes));
}

// Pages that are never touched cost nothing, so doubling wastes no memory.
kw_status array_reserve(data_array *a, size_t more, const char *path) {
  if (a->count + more <= a->capacity && a->bytes) return KW_OK;
  TRY(array_check_count(a, (double)a->count + (double)more, path));
  const size_t most = a->most_bytes / a->type->size, wanted = 2 * a->count + more;
  const size_t capacity = wanted < most ? wanted : most;
  unsigned char *bytes = realloc(a->bytes, capacity * a->type->size + 1);
  if (!bytes) return FAIL(KW_MEMORY, "%s does not fit in memory", path);
  a->bytes = bytes;
  a->capacity = capacity;
  return KW_OK;
}

void array_warn(data_array *a, int kind) {
  if (!*a->warnings[kind])
    copy_truncated(a->warnings[kind], sizeof a->warnings[kind], error_text());
}

bool array_has_rounded(const data_array *a, size_t position, numeric value) {
  if (a->type->kind != ELEMENT_FLOAT || *a->warnings[WARNING_OF_ROUNDING]) return false;
  const numeric stored = element_load(a->type, a->bytes + position * a->type->size);
  if (stored.real == 0) return value.real != 0;
  return value.is_whole && (!stored.is_whole || stored.magnitude != value.magnitude);
}

void array_warn_of_rounding(data_array *a, size_t position) {
  error_set(
      "%s, which %s rounds to %s, and others may be rounded too; a wider type, such as %s, keeps "
      "them",
      error_text(), a->type->name,
      element_format(a->type, a->bytes + position * a->type->size, 20).text,
      a->type->size < 8 ? "--shape type=f64" : "i64");
  array_warn(a, WARNING_OF_ROUNDING);
}
