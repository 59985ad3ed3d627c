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

// A narrow float has a sign bit, an exponent, and `precision - 1` bits of fraction.
typedef struct {
  int fraction_bits, least_exponent;
  uint64_t infinity, sign;
} narrow_format;

static narrow_format format_of(const element_type *type) {
  const int fraction_bits = type->precision - 1, exponent_bits = 15 - fraction_bits;
  return (narrow_format){fraction_bits, 2 - (1 << (exponent_bits - 1)),
                         ((UINT64_C(1) << exponent_bits) - 1) << fraction_bits, 0x8000};
}

static double narrow_value(narrow_format f, uint64_t bits) {
  const uint64_t rest = bits & ~f.sign, field = rest >> f.fraction_bits;
  const uint64_t binades = field ? field - 1 : 0;
  const double size = rest > f.infinity ? NAN
                      : rest == f.infinity
                          ? INFINITY
                          : ldexp((double)(rest - (binades << f.fraction_bits)),
                                  (int)binades + f.least_exponent - f.fraction_bits);
  return bits & f.sign ? -size : size;
}

// To the nearest, and ties to even. A fraction that rounds up to 2 carries into the exponent.
static uint64_t narrow_bits(narrow_format f, double value) {
  const uint64_t sign = signbit(value) ? f.sign : 0;
  if (isnan(value)) return f.infinity | UINT64_C(1) << (f.fraction_bits - 1);
  if (value == 0 || isinf(value)) return sign | (value == 0 ? 0 : f.infinity);
  const int exponent = ilogb(value) < f.least_exponent ? f.least_exponent : ilogb(value);
  const uint64_t bits = ((uint64_t)(exponent - f.least_exponent) << f.fraction_bits) +
                        (uint64_t)nearbyint(ldexp(fabs(value), f.fraction_bits - exponent));
  return sign | (bits < f.infinity ? bits : f.infinity);
}

numeric element_load(const element_type *type, const void *element) {
  any_element e = {.bits = 0};
  memcpy(&e, element, type->size);
  if (element_is_narrow(type)) return numeric_of_real(narrow_value(format_of(type), e.bits));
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
                          : type->kind == ELEMENT_BOOL ? 1
                                                       : all_bits(type);
    if (!value.is_whole || value.magnitude > most) return false;
  } else if (type->size == 8) {
    e.f64 = value.real;
  } else if (element_is_narrow(type)) {
    e.bits = narrow_bits(format_of(type), value.real);
    if (isinf(narrow_value(format_of(type), e.bits)) && isfinite(value.real)) return false;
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

static void show_part(const element_part *part, const char *element, int digits, text *out) {
  const bool is_list = part->lanes > 1U + part->is_complex;
  text_printf(out, "%s%s%s", part->name, *part->name ? "=" : "", is_list ? "(" : "");
  for (size_t lane = 0; lane < part->lanes; lane++) {
    const element_text shown =
        element_format(part->type, element + part->offset + lane * part->type->size, digits);
    if (part->is_complex && lane % 2) {
      text_printf(out, "%s%sj", *shown.text == '-' ? "" : "+", shown.text);
    } else {
      text_printf(out, "%s%s", lane ? ", " : "", shown.text);
    }
  }
  text_add(out, is_list ? ")" : "");
}

void element_show(const element_type *type, const void *element, int digits, text *out) {
  text_add(out, type->kind == ELEMENT_STRUCT ? "(" : "");
  for (size_t i = 0; i < element_part_count(type); i++) {
    const element_part part = element_part_at(type, i);
    text_add(out, i ? ", " : "");
    show_part(&part, element, digits, out);
  }
  text_add(out, type->kind == ELEMENT_STRUCT ? ")" : "");
}

int element_digits(const element_type *type) {
  return 1 + (int)ceil(type->precision * log10(2));
}
