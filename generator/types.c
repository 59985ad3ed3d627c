#include "generator/types.h"

#include <float.h>
#include <string.h>

const char *const element_kind_names[] = {"float",  "signed", "unsigned", "bool", "complex",
                                          "vector", "struct", "sampler",  NULL};

const element_type element_types[] = {
    {"f32", "float", 4, ELEMENT_FLOAT, .precision = FLT_MANT_DIG},
    {"f64", "double", 8, ELEMENT_FLOAT, .precision = DBL_MANT_DIG},
    {"i8", "char", 1, .kind = ELEMENT_SIGNED},
    {"i16", "short", 2, .kind = ELEMENT_SIGNED},
    {"i32", "int", 4, .kind = ELEMENT_SIGNED},
    {"i64", "long", 8, .kind = ELEMENT_SIGNED},
    {"u8", "uchar", 1, .kind = ELEMENT_UNSIGNED},
    {"u16", "ushort", 2, .kind = ELEMENT_UNSIGNED},
    {"u32", "uint", 4, .kind = ELEMENT_UNSIGNED},
    {"u64", "ulong", 8, .kind = ELEMENT_UNSIGNED},
    {"f16", "half", 2, ELEMENT_FLOAT, .precision = 11},
    {"bf16", "ushort", 2, ELEMENT_FLOAT, .precision = 8},
    {"bool", "uchar", 1, .kind = ELEMENT_BOOL},
    {0},
};

const element_type *element_type_named(const char *name) {
  for (const element_type *type = element_types; type->name; type++) {
    if (!strcmp(type->name, name)) return type;
  }
  return NULL;
}

const element_type *element_type_of(element_kind kind, size_t size) {
  for (const element_type *type = element_types; type->name; type++) {
    if (type->kind == kind && type->size == size) return type;
  }
  return NULL;
}

bool element_is_number(const element_type *type) {
  return type->kind <= ELEMENT_BOOL;
}

bool element_is_narrow(const element_type *type) {
  return type->kind == ELEMENT_FLOAT && type->precision < FLT_MANT_DIG;
}

bool element_types_agree(const element_type *a, const element_type *b) {
  bool agree = !strcmp(a->name, b->name) && a->size == b->size && a->part_count == b->part_count;
  for (size_t i = 0; agree && i < a->part_count; i++) {
    const element_part *x = &a->parts[i], *y = &b->parts[i];
    agree = x->type == y->type && x->offset == y->offset && x->lanes == y->lanes;
  }
  return agree;
}

size_t element_part_count(const element_type *type) {
  return element_is_number(type) ? 1 : type->part_count;
}

element_part element_part_at(const element_type *type, size_t index) {
  return element_is_number(type) ? (element_part){"", type, 0, 1, false} : type->parts[index];
}

size_t element_number_count(const element_type *type) {
  size_t count = element_is_number(type);
  for (size_t i = 0; i < type->part_count; i++) count += type->parts[i].lanes;
  return count;
}

bool element_has_padding(const element_type *type) {
  size_t used = 0;
  for (size_t i = 0; i < type->part_count; i++)
    used += type->parts[i].lanes * type->parts[i].type->size;
  return used > 0 && used < type->size;
}

element_part element_number_at(const element_type *type, size_t index) {
  const size_t each = element_number_count(type);
  if (each <= 1 && !type->part_count) return (element_part){"", type, index * type->size, 1, false};
  const element_part *part = type->parts;
  size_t lane = index % each;
  for (; lane >= part->lanes; part++) lane -= part->lanes;
  const size_t offset = index / each * type->size + part->offset + lane * part->type->size;
  return (element_part){part->name, part->type, offset, 1, part->is_complex};
}
