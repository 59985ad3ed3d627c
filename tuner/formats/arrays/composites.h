// Arrays of vectors, complex numbers and structs, which most files hold as plain numbers.
#ifndef KWHET_TUNER_FORMATS_ARRAYS_COMPOSITES_H
#define KWHET_TUNER_FORMATS_ARRAYS_COMPOSITES_H

#include "tuner/formats/array.h"

// The type to read the numbers of `type` in.
const element_type *composite_carrier(const element_type *type);

typedef enum {
  FOLD_AXIS,   // the last axis is one element, and goes
  FOLD_ROWS,   // the elements' numbers stand side by side along the last axis
  FOLD_REALS,  // each number is the real part of an element
} fold_kind;

// Turns an array of the carrier into one of `type`.
kw_status composite_fold(data_array *a, const element_type *type, fold_kind kind, const char *path);

// Appends the names of a struct's own fields, as in "mass, id". `name` is that of its next part.
void composite_add_field_name(text *names, const char *name, size_t length);

#endif
