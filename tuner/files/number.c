#include "tuner/files/number.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold every 64-bit integer");

enum { EXACT_DIGITS = 19, EXACT_TENS = 27, LONGEST_NUMBER = 1100 };

typedef struct {
  uint64_t digits;
  long tens;
  size_t significant;
} decimal;

static bool is_digit(const char *at, const char *end) {
  return at < end && *at >= '0' && *at <= '9';
}

static size_t take_digits(const char **at, const char *end, decimal *d) {
  const char *start = *at, *p = start;
  for (; is_digit(p, end); p++) {
    d->significant += d->significant || *p != '0';
    d->digits = 10 * d->digits + (uint64_t)(*p - '0');
  }
  *at = p;
  return (size_t)(p - start);
}

// Fortran writes a D.
static bool take_exponent(const char *at, const char *end, decimal *d) {
  if (at == end) return true;
  if ((*at | 0x20) != 'e' && (*at | 0x20) != 'd') return false;
  const bool negative = ++at < end && *at == '-';
  at += at < end && (*at == '-' || *at == '+');
  decimal power = {0};
  if (!take_digits(&at, end, &power) || at != end) return false;
  const long tens = power.significant > 6 ? 1000000 : (long)power.digits;
  d->tens += negative ? -tens : tens;
  return true;
}

static long double rounded(long double value, const element_type *type) {
  return type->name[0] != 'f' ? value : type->size == 4 ? (float)value : (double)value;
}

// One operation on exact operands is off by half a unit at most. That settles the narrower
// result, unless it lies just where rounding changes. It takes a quarter of the time of strtod.
static bool convert_quickly(decimal d, const element_type *type, long double *value) {
  static const long double powers[EXACT_TENS + 1] = {
      1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,
      1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L,
      1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
  if (d.significant > EXACT_DIGITS || d.tens > EXACT_TENS || d.tens < -EXACT_TENS) return false;
  const long double digits = (long double)d.digits;
  *value = d.tens < 0 ? digits / powers[-d.tens] : digits * powers[d.tens];
  if (type->name[0] != 'f') return true;
  if (*value > FLT_MAX) return false;
  const long double margin = *value * LDBL_EPSILON, above = rounded(*value + margin, type);
  const bool is_settled = rounded(*value - margin, type) == above;
  *value = above;
  return is_settled;
}

// What overflows or, for an integer, vanishes stays a value that no type takes.
static long double convert_slowly(const char *start, size_t length, const element_type *type,
                                  bool is_zero) {
  char plain[LONGEST_NUMBER + 1];
  for (size_t i = 0; i < length; i++)
    plain[i] = (char)(start[i] == ',' ? '.' : (start[i] | 0x20) == 'd' ? 'e' : start[i]);
  plain[length] = '\0';
  const long double value = type->name[0] != 'f' ? strtold(plain, NULL)
                            : type->size == 4    ? strtof(plain, NULL)
                                                 : strtod(plain, NULL);
  if (value == 0 && !is_zero && type->name[0] != 'f') return 0.5L;
  return isinf(value) ? LDBL_MAX : value;
}

static bool parse_word(const char *start, size_t length, long double *value) {
  const bool is_nan = length == 3 && !strncasecmp(start, "nan", 3);
  *value = is_nan ? NAN : INFINITY;
  return is_nan || ((length == 3 || length == 8) && !strncasecmp(start, "infinity", length));
}

static bool parse_unsigned(const char *start, const char *end, const element_type *type,
                           number *out) {
  const char *at = start;
  decimal d = {0};
  const size_t whole = take_digits(&at, end, &d);
  size_t fraction = 0;
  if (at < end && (*at == '.' || *at == ',')) {
    out->mark = *at++;
    fraction = take_digits(&at, end, &d);
    out->may_be_groups = at == end && fraction == 3 && whole && whole <= 3 && *start != '0';
    if (out->mark == ',' && (!whole || !fraction)) return false;
  }
  if (!whole && !fraction) return parse_word(start, (size_t)(end - start), &out->value);
  d.tens = -(long)fraction;
  if (!take_exponent(at, end, &d)) return false;
  if (!convert_quickly(d, type, &out->value))
    out->value = convert_slowly(start, (size_t)(end - start), type, d.significant == 0);
  return true;
}

bool number_parse(const char *start, size_t length, const element_type *type, number *out) {
  *out = (number){0};
  if (length == 0 || length > LONGEST_NUMBER) return false;
  const bool negative = *start == '-';
  if (parse_unsigned(start + (negative || *start == '+'), start + length, type, out)) {
    if (negative) out->value = -out->value;
    return true;
  }
  *out = (number){.is_date = true};
  return date_parse(start, length, &out->value);
}

bool number_is_valid(const char *start, size_t length) {
  number unused;
  return number_parse(start, length, &element_types[0], &unused);
}

typedef union {
  float f32;
  double f64;
  uint64_t bits;
} any_element;

bool element_store(const element_type *type, long double value, void *element) {
  any_element e = {.bits = 0};
  if (type->name[0] == 'f') {
    if (type->size == 4) e.f32 = (float)value;
    if (type->size == 8) e.f64 = (double)value;
    if (isfinite(value) && (type->size == 4 ? isinf(e.f32) : isinf(e.f64))) return false;
  } else {
    const long double half = (long double)(UINT64_C(1) << (8 * type->size - 1));
    const long double least = type->name[0] == 'i' ? -half : 0;
    if (!(value >= least && value < least + 2 * half)) return false;
    const uint64_t size = (uint64_t)fabsl(value);
    if ((long double)size != fabsl(value)) return false;
    e.bits = value < 0 ? -size : size;
  }
  memcpy(element, &e, type->size);
  return true;
}

long double element_value(const element_type *type, const void *element) {
  any_element e = {.bits = 0};
  memcpy(&e, element, type->size);
  if (type->name[0] == 'f') return type->size == 4 ? e.f32 : e.f64;
  const bool negative = type->name[0] == 'i' && e.bits >> (8 * type->size - 1);
  return (long double)e.bits - (negative ? ldexpl(1, 8 * (int)type->size) : 0);
}
