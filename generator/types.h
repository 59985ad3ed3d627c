// The element types of arguments.
#ifndef KWHET_GENERATOR_TYPES_H
#define KWHET_GENERATOR_TYPES_H

#include <stddef.h>

typedef struct {
  const char *name;   // "f32"; its first letter is the kind: f, i or u
  const char *ctype;  // "float"
  size_t size;
} element_type;

// The last entry's name is NULL.
extern const element_type element_types[];

// NULL if there is no such type.
const element_type *element_type_named(const char *name);

#endif
