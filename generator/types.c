#include "generator/types.h"

#include <string.h>

const element_type element_types[] = {
    {"f32", "float", 4, ELEMENT_FLOAT},
    {"f64", "double", 8, ELEMENT_FLOAT},
    {"i8", "char", 1, ELEMENT_SIGNED},
    {"i16", "short", 2, ELEMENT_SIGNED},
    {"i32", "int", 4, ELEMENT_SIGNED},
    {"i64", "long", 8, ELEMENT_SIGNED},
    {"u8", "uchar", 1, ELEMENT_UNSIGNED},
    {"u16", "ushort", 2, ELEMENT_UNSIGNED},
    {"u32", "uint", 4, ELEMENT_UNSIGNED},
    {"u64", "ulong", 8, ELEMENT_UNSIGNED},
    {0},
};

const element_type *element_type_named(const char *name) {
  for (const element_type *type = element_types; type->name; type++) {
    if (!strcmp(type->name, name)) return type;
  }
  return NULL;
}
