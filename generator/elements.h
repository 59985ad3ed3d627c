// Single elements of arrays on the host, and the numbers that they hold.
#ifndef KWHET_GENERATOR_ELEMENTS_H
#define KWHET_GENERATOR_ELEMENTS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"
#include "generator/types.h"

// Any element's value, exactly: a double alone cannot hold every 64-bit integer.
typedef struct {
  double real;         // the nearest double, which also has the sign
  uint64_t magnitude;  // if it is whole
  bool is_whole;       // it is exactly an integer, with a magnitude below 2^64
  bool overflows;      // it is finite, but too large for `real`
} numeric;

numeric numeric_of_real(double real);
numeric numeric_of_whole(uint64_t magnitude, bool is_negative);
numeric numeric_of_signed(int64_t whole);

// These three take the type of a number.
numeric element_load(const element_type *type, const void *element);
// False if the type has no such value. Only a float rounds.
bool element_store(const element_type *type, numeric value, void *element);

typedef struct {
  char text[40];
} element_text;

// An integer in full, and a float with so many significant digits.
element_text element_format(const element_type *type, const void *element, int digits);
// Appends an element of any type, as in 3, 1+2j, (1, 2) or (mass=1, id=7).
void element_show(const element_type *type, const void *element, int digits, text *out);
// The significant digits that tell all values of a float apart.
int element_digits(const element_type *type);

#endif
