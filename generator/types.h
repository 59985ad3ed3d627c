// The types of scalars and of arrays' elements. A type is a number, or a composite of numbers.
#ifndef KWHET_GENERATOR_TYPES_H
#define KWHET_GENERATOR_TYPES_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
  ELEMENT_FLOAT,
  ELEMENT_SIGNED,
  ELEMENT_UNSIGNED,
  ELEMENT_BOOL,  // a byte that is 0 or 1
  ELEMENT_COMPLEX,
  ELEMENT_VECTOR,
  ELEMENT_STRUCT,
  ELEMENT_SAMPLER,
} element_kind;

// The names of the kinds, and then NULL.
extern const char *const element_kind_names[];

// Numbers of one type that lie side by side in an element: a vector's lanes, say, or a field.
typedef struct {
  const char *name;  // as in "body.mass"; empty unless it is in a struct
  const struct element_type *type;
  size_t offset, lanes;
  bool is_complex;  // the lanes are pairs
} element_part;

typedef struct element_type {
  const char *name;   // "f32"
  const char *ctype;  // "float"
  size_t size;        // padding included
  element_kind kind;
  int precision;              // of a float: its significant bits
  const element_part *parts;  // of a composite, with those of nested structs in their place
  size_t part_count;
} element_type;

// The types of single numbers. The last entry's name is NULL.
extern const element_type element_types[];

// One of those, or NULL.
const element_type *element_type_named(const char *name);
// The one of that kind and size, or NULL. Of the two floats of 16 bits, it gives f16.
const element_type *element_type_of(element_kind kind, size_t size);

bool element_is_number(const element_type *type);
// Whether it is a float that a device only stores, and computes with as f32.
bool element_is_narrow(const element_type *type);
// Whether two types have the same name and the same numbers in the same places.
bool element_types_agree(const element_type *a, const element_type *b);

// A number is its own one part.
size_t element_part_count(const element_type *type);
element_part element_part_at(const element_type *type, size_t index);
// How many numbers an element holds.
size_t element_number_count(const element_type *type);
bool element_has_padding(const element_type *type);
// Number `index` of an array, counted through its elements' parts and lanes. The result has one
// lane, and its offset is from the start of the array.
element_part element_number_at(const element_type *type, size_t index);

#endif
