// The C library converts. This file only admits the spellings that tables have and C lacks, and
// keeps out those of C, such as hexadecimal, that would turn a label into a number.
#include "tuner/formats/number.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/strings.h"

enum { LONGEST_NUMBER = 1100, MOST_INTEGER_DIGITS = 20 };

static size_t count_digits(const char *at) {
  return strspn(at, "0123456789");
}

// A double cannot hold every 64-bit integer, so a number such as 1.8446744073709551615e19 has its
// point moved by its exponent, and is read as an integer. A fraction too small to show in 20 digits
// is the noise of some program's printing.
static numeric read_whole(const char *plain, double nearest) {
  char digits[LONGEST_NUMBER + MOST_INTEGER_DIGITS + 1];
  const char *exponent = plain + strcspn(plain, "eE");
  double before_point = *exponent ? strtod(exponent + 1, NULL) : 0;
  size_t count = 0;
  bool is_fraction = false;
  for (const char *at = plain; at < exponent; at++) {
    is_fraction |= *at == '.';
    if (*at >= '1' || (*at == '0' && count)) digits[count++] = *at;
    if (*at >= '0') before_point += (count > 0) - is_fraction;
  }
  if (count == 0) return numeric_of_real(nearest);
  if (before_point < 0 || before_point > MOST_INTEGER_DIGITS) return (numeric){.real = nearest};
  memset(digits + count, '0', MOST_INTEGER_DIGITS);
  digits[count + MOST_INTEGER_DIGITS] = '\0';
  char *fraction = digits + (size_t)before_point;
  const size_t shown = (size_t)fmax(1, MOST_INTEGER_DIGITS - before_point);
  const bool rounds_up = strspn(fraction, "9") >= shown && before_point < MOST_INTEGER_DIGITS - 1;
  if (strspn(fraction, "0") < shown && !rounds_up) return (numeric){.real = nearest};
  *fraction = '\0';
  errno = 0;
  const uint64_t magnitude = strtoull(digits, NULL, 10) + rounds_up;
  return errno ? (numeric){.real = nearest} : numeric_of_whole(magnitude, nearest < 0);
}

// Rewrites a decimal comma as a point, and Fortran's D as an E. False if it is not a number.
static bool make_plain(char *digits, number *out) {
  const size_t whole = count_digits(digits);
  char *at = digits + whole;
  size_t fraction = 0;
  if (*at == '.' || *at == ',') {
    out->mark = *at;
    *at++ = '.';
    at += fraction = count_digits(at);
    out->may_be_groups = !*at && fraction == 3 && whole && whole <= 3 && *digits != '0';
  }
  if (*at == 'd' || *at == 'D') *at = 'e';
  if (*at && *at != 'e' && *at != 'E') return false;
  return out->mark == ',' ? whole && fraction : whole || fraction;
}

static numeric find_risk(char *digits, double rounded, bool is_single) {
  if (rounded == 0) return (numeric){.real = strcspn(digits, "123456789") < strcspn(digits, "eE")};
  if (fabs(rounded) < (is_single ? 0x1p24 : 0x1p53) || strpbrk(digits, "eE")) return (numeric){0};
  digits[count_digits(digits)] = '\0';
  return read_whole(digits, rounded);
}

bool number_parse(const char *start, size_t length, const element_type *type, number *out) {
  char plain[LONGEST_NUMBER + 1], *end = NULL;
  *out = (number){0};
  if (length == 0 || length > LONGEST_NUMBER) return false;
  memcpy(plain, start, length);
  plain[length] = '\0';
  char *digits = plain + (*plain == '-' || *plain == '+');
  const bool is_word = *digits > '9' && (!strcasecmp(digits, "nan") || !strcasecmp(digits, "inf") ||
                                         !strcasecmp(digits, "infinity"));
  const bool is_single = type->kind == ELEMENT_FLOAT && type->size == 4;
  double real = 0;
  if (is_word || make_plain(digits, out))
    real = is_single ? strtof(plain, &end) : strtod(plain, &end);
  if (end != plain + length) {
    *out = (number){.is_date = true};
    return date_parse(start, length, &out->value);
  }
  const bool is_exact = type->kind != ELEMENT_FLOAT && !is_word;
  out->value = is_exact ? read_whole(digits, real) : (numeric){.real = real};
  out->value.overflows = isinf(real) && !is_word;
  if (!is_exact && !is_word) out->at_risk = find_risk(digits, real, is_single);
  return true;
}

bool number_is_valid(const char *start, size_t length) {
  number unused;
  return number_parse(start, length, &element_types[0], &unused);
}
