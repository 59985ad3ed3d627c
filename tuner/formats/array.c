#include "tuner/formats/array.h"

#include <stdlib.h>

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
