#include "tuner/formats/arrays/scalars.h"

#include <string.h>

#include "tuner/formats/number.h"

static bool store(const char *start, size_t length, size_t index, data_array *out, number *n) {
  const element_part to = element_number_at(out->type, index);
  return number_parse(start, length, to.type, n) && n->mark != ',' &&
         element_store(to.type, n->value, out->bytes + to.offset);
}

static bool read_list(const char *at, data_array *out) {
  static const char between[] = "()[]{}, ";
  number n;
  for (size_t i = 0; i < element_number_count(out->type); i++) {
    at += strspn(at, between);
    if (!store(at, strcspn(at, between), i, out, &n)) return false;
    at += strcspn(at, between);
  }
  return !at[strspn(at, between)];
}

// Either part may be missing. The imaginary one starts at the last sign that is not an exponent's.
static bool read_complex(const char *given, data_array *out) {
  const size_t length = strlen(given);
  number n;
  if (!length || given[length - 1] != 'j') return store(given, length, 0, out, &n);
  size_t sign = length - 1;
  while (sign && !(strchr("+-", given[sign]) && !strchr("eE", given[sign - 1]))) sign--;
  return (!sign || store(given, sign, 0, out, &n)) &&
         store(given + sign, length - 1 - sign, 1, out, &n);
}

kw_status scalar_read(const char *name, const char *given, data_array *out) {
  const element_type *type = out->type;
  number n;
  TRY(array_reserve(out, 1, name));
  memset(out->bytes, 0, type->size);
  out->count = 1;
  if (!element_is_number(type)) {
    if (type->kind == ELEMENT_COMPLEX && !strchr(given, ',') ? read_complex(given, out)
                                                             : read_list(given, out))
      return KW_OK;
    return FAIL(KW_INVALID,
                "the scalar '%s' must be the %zu numbers of %s, with commas between, but is '%s'",
                name, element_number_count(type), type->name, given);
  }
  const bool is_word =
      type->kind == ELEMENT_BOOL && (!strcmp(given, "true") || !strcmp(given, "false"));
  const char *digits = !is_word ? given : *given == 't' ? "1" : "0";
  if (!store(digits, strlen(digits), 0, out, &n)) {
    return FAIL(KW_INVALID, "the scalar '%s' must be a number that %s holds, but is '%s'", name,
                type->name, given);
  }
  error_set("the scalar '%s' is %.60s", name, given);
  if (array_has_rounded(out, 0, n.at_risk)) array_warn_of_rounding(out, 0);
  return KW_OK;
}
