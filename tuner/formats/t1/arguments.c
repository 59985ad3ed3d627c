// A T1 kernel's arguments, as a template's.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "tuner/formats/json.h"
#include "tuner/formats/t1/t1.h"

static const double usual_threshold = 1e-4;

typedef struct {
  const json_t *json;
  const char *name, *type;
  unsigned long width;  // of a vector type
} argument;

// An argument's own name, if a template can use it, or else one from its position.
static const char *argument_name(const t1_problem *p, size_t position) {
  const json_t *list = json_object_get(p->kernel, "Arguments");
  const char *name = json_text_at(json_array_get(list, position), "Name");
  bool is_fit = text_is_identifier(name);
  for (size_t i = 0; i < position; i++)
    is_fit &= strcmp(name, json_text_at(json_array_get(list, i), "Name")) != 0;
  return is_fit ? name : must_format("argument_%zu", position + 1);
}

const json_t *t1_reference_of(const t1_problem *p, const json_t *argument) {
  const char *name = json_text_at(argument, "Name");
  json_t *entry;
  size_t i;
  json_array_foreach(json_object_get(p->kernel, "ReferenceArguments"), i, entry) {
    if (*name && !strcmp(json_text_at(entry, "TargetName"), name)) return entry;
  }
  return NULL;
}

static kw_status read_type(argument *a) {
  static const named_text types[] = {{"bool", "u8"},    {"int8", "i8"},    {"uint8", "u8"},
                                     {"int16", "i16"},  {"uint16", "u16"}, {"int32", "i32"},
                                     {"uint32", "u32"}, {"int64", "i64"},  {"uint64", "u64"},
                                     {"float", "f32"},  {"double", "f64"}, {"int", "i32"}};
  const char *given = json_text_at(a->json, "Type");
  for (const named_text *type = types; type < types + COUNT_OF(types); type++) {
    if (strncmp(given, type->name, strlen(type->name)) != 0) continue;
    const char *width = given + strlen(type->name);
    a->type = type->content;
    a->width = *width ? strtoul(width, NULL, 10) : 1;
    const bool is_width = a->width == 2 || a->width == 4 || a->width == 8 || a->width == 16;
    if (!*width || (*a->type == 'f' && is_width)) return KW_OK;
  }
  return FAIL(KW_TEMPLATE, "kwhet has no Type '%s'", given);
}

// An argument that has an answer takes its data from the file too, so that the stored template can
// never be tuned without that answer.
static kw_status add_fill(t1_problem *p, const argument *a, text *out) {
  const char *kind = json_text_at(a->json, "FillType");
  const json_t *given = json_object_get(a->json, "FillValue");
  const bool is_random = !strcmp(kind, "Random"), is_constant = !*kind || !strcmp(kind, "Constant");
  if (!is_random && !is_constant && strcmp(kind, "Generator") != 0 &&
      strcmp(kind, "BinaryRaw") != 0)
    return FAIL(KW_TEMPLATE, "kwhet has no FillType '%s'", kind);
  if ((!is_random && !is_constant) || t1_reference_of(p, a->json)) {
    text_add(out, "fill = supplied()");
    return KW_OK;
  }
  value v = {VALUE_WHOLE, .whole = is_random};
  if (given) TRY(t1_constant(p, given, "FillValue", &v));
  if (!value_is_number(v)) return FAIL(KW_TEMPLATE, "FillValue must be a number");
  text_printf(out, "fill = %s",
              is_constant       ? "constant("
              : *a->type == 'f' ? "uniform(0, "
                                : "indices(");
  value_to_lua(v, out);
  text_add(out, ")");
  return KW_OK;
}

static void add_tolerance(const t1_problem *p, const argument *a, text *out) {
  const json_t *reference = t1_reference_of(p, a->json);
  const json_t *stated = json_object_get(reference, "ValidationThreshold");
  text threshold = {0};
  text_add_exact(&threshold, stated ? json_number_value(stated) : usual_threshold);
  const char *method = json_text_at(reference, "ValidationMethod");
  if (strstr(method, "Relative")) {
    // KTT forgives any float that is within 1e-4, and no integer.
    if (*a->type == 'f')
      text_printf(out, ", tolerance = { relative = %s, floor = 1e-4 }", threshold.data);
  } else if (reference) {
    text_printf(out, ", tolerance = { %s = %s }",
                strcmp(method, "AbsoluteDifference") ? "absolute" : "total", threshold.data);
  } else if (*a->type == 'f') {
    text_printf(out, ", tolerance = { relative = %s, typical = %s, change = 1e-2 }", threshold.data,
                threshold.data);
  }
  text_free(&threshold);
}

static kw_status add_size(t1_problem *p, const argument *a, bool may_vary, text *out) {
  const json_t *size = json_object_get(a->json, "Size");
  value v;
  text_printf(out, "%lu * ", a->width);
  const kw_status status = t1_constant(p, size, "Size", &v);
  if (status) return may_vary ? t1_add_lua(p, size, "Size", out) : status;
  if (!value_is_number(v) || value_number(v) < 0 || value_number(v) > 0x1p56 ||
      value_number(v) != floor(value_number(v)))
    return FAIL(KW_TEMPLATE, "Size must be a whole number from 0 to 2^56");
  value_to_lua(v, out);
  return KW_OK;
}

// T1 fills even what is only written, and a kernel may count on that, so it is an inout.
static kw_status add_argument(t1_problem *p, argument *a, text *args, text *bindings) {
  const char *memory = json_text_at(a->json, "MemoryType");
  const bool is_scalar = !strcmp(memory, "Scalar");
  const bool is_read = is_scalar || !strcmp(json_text_at(a->json, "AccessType"), "ReadOnly");
  TRY(read_type(a));
  if (!strcmp(memory, "Local")) {
    text_printf(bindings, "local_memory(\"%s\", ", a->type);
    TRY(add_size(p, a, true, bindings));
    text_add(bindings, "), ");
    return KW_OK;
  }
  if (is_scalar ? a->width > 1 : strcmp(memory, "Vector") != 0)
    return FAIL(KW_TEMPLATE, "kwhet has no %s of MemoryType '%s'", json_text_at(a->json, "Type"),
                memory);
  if (is_read && t1_reference_of(p, a->json))
    return FAIL(KW_TEMPLATE, "it is the target of a reference, but is never written");
  text_printf(bindings, "\"%s\", ", a->name);
  text_printf(args, "%s(\"%s\", \"%s\", { ",
              is_scalar ? "scalar"
              : is_read ? "input"
                        : "inout",
              a->name, a->type);
  if (!is_scalar) TRY(add_size(p, a, false, args));
  text_add(args, is_scalar ? "" : " }, { ");
  TRY(add_fill(p, a, args));
  if (!is_read) add_tolerance(p, a, args);
  text_add(args, " }), ");
  return KW_OK;
}

kw_status t1_add_arguments(t1_problem *p, text *args, text *bindings) {
  const json_t *list = json_object_get(p->kernel, "Arguments");
  size_t answers = 0;
  if (json_array_size(list) > GEN_MOST_ARGS)
    return FAIL(KW_TEMPLATE, "it has more than %d Arguments", GEN_MOST_ARGS);
  for (size_t i = 0; i < json_array_size(list); i++) {
    argument a = {.json = json_array_get(list, i), .name = argument_name(p, i)};
    const kw_status status = add_argument(p, &a, args, bindings);
    if (status) return FAIL(status, "the argument %s: %s", a.name, error_text());
    answers += t1_reference_of(p, a.json) != NULL;
  }
  if (answers == json_array_size(json_object_get(p->kernel, "ReferenceArguments"))) return KW_OK;
  return FAIL(KW_TEMPLATE,
              "each of ReferenceArguments needs a TargetName of its own among Arguments");
}
