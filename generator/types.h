// The element types of arguments.
#ifndef KWHET_GENERATOR_TYPES_H
#define KWHET_GENERATOR_TYPES_H

#include <stddef.h>

typedef enum { ELEMENT_FLOAT, ELEMENT_SIGNED, ELEMENT_UNSIGNED } element_kind;

typedef struct {
  const char *name;   // "f32"
  const char *ctype;  // "float"
  size_t size;
  element_kind kind;
} element_type;

// The last entry's name is NULL.
extern const element_type element_types[];

// NULL if there is no such type.
const element_type *element_type_named(const char *name);

#endif
