#include "generator/elements.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef union {
  float f32;
  double f64;
  uint64_t bits;
} any_element;

numeric numeric_of_real(double real) {
  const bool is_whole = fabs(real) < 0x1p64 && real == trunc(real);
  return (numeric){real, is_whole ? (uint64_t)fabs(real) : 0, is_whole, false};
}

numeric numeric_of_whole(uint64_t magnitude, bool is_negative) {
  return (numeric){is_negative ? -(double)magnitude : (double)magnitude, magnitude, true, false};
}

numeric numeric_of_signed(int64_t whole) {
  return numeric_of_whole(whole < 0 ? 0 - (uint64_t)whole : (uint64_t)whole, whole < 0);
}

static uint64_t all_bits(const element_type *type) {
  return UINT64_MAX >> (64 - 8 * type->size);
}

numeric element_load(const element_type *type, const void *element) {
  any_element e = {.bits = 0};
  memcpy(&e, element, type->size);
  if (type->kind == ELEMENT_FLOAT) return numeric_of_real(type->size == 4 ? e.f32 : e.f64);
  const bool is_negative = type->kind == ELEMENT_SIGNED && e.bits > all_bits(type) / 2;
  return numeric_of_whole(is_negative ? all_bits(type) - e.bits + 1 : e.bits, is_negative);
}

// A large integer goes straight to a float, since by way of a double it would be rounded twice.
bool element_store(const element_type *type, numeric value, void *element) {
  const bool is_negative = value.real < 0;
  any_element e = {.bits = is_negative ? 0 - value.magnitude : value.magnitude};
  if (value.overflows) return false;
  if (type->kind != ELEMENT_FLOAT) {
    const uint64_t most = type->kind == ELEMENT_SIGNED ? all_bits(type) / 2 + is_negative
                          : is_negative                ? 0
                                                       : all_bits(type);
    if (!value.is_whole || value.magnitude > most) return false;
  } else if (type->size == 8) {
    e.f64 = value.real;
  } else {
    e.f32 =
        value.is_whole ? copysignf((float)value.magnitude, (float)value.real) : (float)value.real;
    if (isinf(e.f32) && isfinite(value.real)) return false;
  }
  memcpy(element, &e, type->size);
  return true;
}

element_text element_format(const element_type *type, const void *element, int digits) {
  const numeric value = element_load(type, element);
  element_text shown;
  if (type->kind == ELEMENT_FLOAT) {
    snprintf(shown.text, sizeof shown.text, "%.*g", digits, value.real);
  } else {
    snprintf(shown.text, sizeof shown.text, "%s%" PRIu64, value.real < 0 ? "-" : "",
             value.magnitude);
  }
  return shown;
}
