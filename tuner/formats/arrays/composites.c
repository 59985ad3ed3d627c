#include "tuner/formats/arrays/composites.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

const element_type *composite_carrier(const element_type *type) {
  return type->kind == ELEMENT_STRUCT ? element_type_named("f64") : element_part_at(type, 0).type;
}

static kw_status fold_extents(data_array *a, const element_type *type, fold_kind kind,
                              const char *path) {
  const size_t each = element_number_count(type), last = a->rank ? a->extents[a->rank - 1] : 1;
  if (kind == FOLD_REALS) return KW_OK;
  if (kind == FOLD_AXIS ? last != each : last % each != 0) {
    return FAIL(KW_SYSTEM, "%s has rows of %zu numbers, but each %s takes %zu", path, last,
                type->name, each);
  }
  if (a->rank) a->extents[a->rank - 1] /= each;
  if (a->rank && last == each && (kind == FOLD_AXIS || a->rank > 1)) a->rank--;
  return KW_OK;
}

// A struct's numbers come by way of doubles, which may have rounded a long integer.
static kw_status store(const data_array *from, size_t position, element_part number,
                       unsigned char *to, const char *path) {
  const unsigned char *bytes = from->bytes + position * from->type->size;
  if (number.type == from->type) {
    memcpy(to + number.offset, bytes, from->type->size);
    return KW_OK;
  }
  const numeric value = element_load(from->type, bytes);
  if (number.type->kind != ELEMENT_FLOAT && fabs(value.real) >= 0x1p53 && number.type->size == 8) {
    return FAIL(KW_SYSTEM,
                "%s: the field '%s' is 2^53 or more, which only a raw file or a .npy file with"
                " fields gives exactly",
                path, number.name);
  }
  if (element_store(number.type, value, to + number.offset)) return KW_OK;
  return FAIL(KW_SYSTEM, "%s: number %zu is %.17g, which the %s of the field '%s' cannot hold",
              path, position + 1, value.real, number.type->name, number.name);
}

kw_status composite_fold(data_array *a, const element_type *type, fold_kind kind,
                         const char *path) {
  const size_t step = kind == FOLD_REALS ? 2 : 1;
  TRY(fold_extents(a, type, kind, path));
  data_array folded = *a;
  folded.type = type;
  folded.count = folded.capacity = a->count * step / element_number_count(type);
  TRY(array_check_count(&folded, (double)folded.count, path));
  folded.bytes = must_alloc(folded.count, type->size);
  kw_status status = KW_OK;
  for (size_t i = 0; !status && i < a->count; i++)
    status = store(a, i, element_number_at(type, i * step), folded.bytes, path);
  free(a->bytes);
  *a = folded;
  return status;
}

void composite_add_field_name(text *names, const char *name, size_t length) {
  const char *last = strrchr(text_string(names), ' ');
  last = last ? last + 1 : text_string(names);
  length = strnlen(name, length < strcspn(name, ".[") ? length : strcspn(name, ".["));
  if (strlen(last) == length && !strncmp(last, name, length)) return;
  text_printf(names, "%s%.*s", names->length ? ", " : "", (int)length, name);
}
