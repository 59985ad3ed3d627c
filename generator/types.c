#include "generator/types.h"

#include <string.h>

const element_type element_types[] = {
    {"f32", "float", 4}, {"f64", "double", 8}, {"i8", "char", 1},  {"i16", "short", 2},
    {"i32", "int", 4},   {"i64", "long", 8},   {"u8", "uchar", 1}, {"u16", "ushort", 2},
    {"u32", "uint", 4},  {"u64", "ulong", 8},  {NULL, NULL, 0},
};

const element_type *element_type_named(const char *name) {
  for (const element_type *type = element_types; type->name; type++) {
    if (!strcmp(type->name, name)) return type;
  }
  return NULL;
}
