#include "tuner/cli/header/header.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/resources.h"
#include "generator/place.h"

static kw_status check_offsets(const emitted *list, size_t count) {
  for (const emitted *e = list; e < list + count; e++) {
    for (size_t i = 0; i < e->variant.launch_count; i++) {
      if (gen_launch_has_offset(&e->variant.launches[i]))
        return FAIL(KW_UNSUPPORTED, "a header cannot hold a launch that has a global `offset`");
    }
  }
  return KW_OK;
}

static kw_status check_alike(const gen_template *t, const emitted *list, size_t count) {
  arena memory = {0};
  const gen_problem *first = &list[0].problem, *other = first;
  const gen_place place = gen_place_of(t, first->shape, &memory);
  bool alike = true;
  for (size_t i = 1; alike && i < count; i++) {
    other = &list[i].problem;
    const gen_place other_place = gen_place_of(t, other->shape, &memory);
    alike = isfinite(gen_distance(&place, &other_place)) && other->arg_count == first->arg_count;
    for (size_t j = 0; alike && j < first->arg_count; j++)
      alike = other->args[j].role == first->args[j].role &&
              element_types_agree(other->args[j].type, first->args[j].type);
  }
  arena_free(&memory);
  if (alike) return KW_OK;
  return FAIL(KW_INVALID,
              "the shapes of one header may differ only in their sizes, but %s and %s differ in"
              " more; give each its own header and --name",
              first->shape, other->shape);
}

static const char *default_name(const char *kernel) {
  const char *name = isdigit((unsigned char)*kernel) ? "kernel_" : "";
  for (; *kernel; kernel++) name = must_format("%s%c", name, *kernel == '-' ? '_' : *kernel);
  return name;
}

// What both enqueue functions take, or only NAME_enqueue_at.
static void add_parameter(resource_parts *parts, const char *declaration, bool is_in_both) {
  text_printf(resource_part(parts, "ALL_PARAMETERS"), "\n    %s", declaration);
  if (is_in_both) text_printf(resource_part(parts, "PARAMETERS"), "\n    %s", declaration);
}

static const char *declaration_of(const gen_arg *arg) {
  static const char *const roles[] = {"scalar", "input", "output", "inout"};
  const element_type *type = arg->type;
  if (arg->role != GEN_SCALAR) {
    return must_format("cl_mem arg_%s, /* %s%s, of %s */", arg->name, roles[arg->role],
                       arg->image.rank ? " image" : "",
                       element_is_narrow(type) ? type->name : type->ctype);
  }
  if (type->kind == ELEMENT_STRUCT)
    return must_format("const void *arg_%s, /* a %s, of %zu bytes */", arg->name, type->name,
                       type->size);
  return must_format("cl_%s arg_%s,", type->kind == ELEMENT_SAMPLER ? "sampler" : type->ctype,
                     arg->name);
}

// The prefixes keep a template's names apart from one another and from C's keywords.
static void add_signature(resource_parts *parts, const gen_template *t,
                          const gen_problem *problem) {
  for (const gen_key *key = t->keys; key < t->keys + t->key_count; key++) {
    if (key->kind == GEN_KEY_CHOICE) continue;
    const char *size = must_format("size_%s", key->name);
    add_parameter(parts, must_format("cl_ulong %s,", size), key->kind == GEN_KEY_SIZE);
    text_printf(resource_part(parts, "SIZES"), "%s, ", size);
    text_printf(resource_part(parts, "DENSE_CALL"), "%s, ", key->kind == GEN_KEY_SIZE ? size : "0");
  }
  for (const gen_arg *arg = problem->args; arg < problem->args + problem->arg_count; arg++) {
    const char *separator = arg == problem->args ? "" : ", ";
    const bool is_address = arg->role == GEN_SCALAR && arg->type->kind == ELEMENT_STRUCT;
    add_parameter(parts, declaration_of(arg), true);
    text_printf(resource_part(parts, "DENSE_CALL"), "arg_%s, ", arg->name);
    text_printf(resource_part(parts, "VALUES"), "%s%sarg_%s", separator, is_address ? "" : "&",
                arg->name);
    text_printf(resource_part(parts, "ELEMENT_SIZES"), "%s%zu", separator, arg->type->size);
    text_add(resource_part(parts, "ROLES"), arg->role == GEN_SCALAR   ? "s"
                                            : gen_arg_is_written(arg) ? "w"
                                                                      : "r");
  }
  text_add(resource_part(parts, "TAKES_OFFSETS"), problem->alignment ? "1" : "0");
}

static void add_lists(resource_parts *parts, const gen_template *t, const emitted *list,
                      size_t count) {
  size_t sizes = 0, launches = 0, scratch = 0;
  for (size_t i = 0; i < t->key_count; i++) sizes += t->keys[i].kind != GEN_KEY_CHOICE;
  for (const emitted *e = list; e < list + count; e++) {
    if (!e->is_unaligned)
      text_printf(resource_part(parts, "SHAPE_LIST"), " *   %s  (%s)\n", e->problem.shape,
                  e->origin);
    launches = e->variant.launch_count > launches ? e->variant.launch_count : launches;
    scratch = e->variant.scratch_count > scratch ? e->variant.scratch_count : scratch;
  }
  const char *upper = resource_part(parts, "NAME")->data;
  text_printf(resource_part(parts, "COUNTS"), "%s_SHAPES = %zu, %s_SIZES = %zu, %s_ARGS = %zu,\n  ",
              upper, count, upper, sizes, upper, list->problem.arg_count);
  text_printf(resource_part(parts, "COUNTS"), "%s_MOST_LAUNCHES = %zu, %s_MOST_SCRATCH = %zu",
              upper, launches, upper, scratch);
}

kw_status header_print(const gen_template *t, const device_info *device, const char *name,
                       const emitted *list, size_t count) {
  TRY(check_offsets(list, count));
  TRY(check_alike(t, list, count));
  resource_parts all = {0}, *parts = &all;
  text whole = {0};
  const char *model;
  size_t model_length;
  device_model_stem(device->name, &model, &model_length);
  if (!name) name = default_name(t->name);
  if (!text_is_identifier(name))
    return FAIL(KW_INVALID, "--name must be a name in C, but is '%s'", name);
  text_add(resource_part(parts, "name"), name);
  for (const char *at = name; *at; at++)
    text_printf(resource_part(parts, "NAME"), "%c", toupper((unsigned char)*at));
  text_add(resource_part(parts, "KERNEL"), t->name);
  header_add_string(resource_part(parts, "MODEL"), model, model_length);
  // With versions after it, the model is not the end of the name.
  text_add(resource_part(parts, "HAS_VERSIONS"), model[model_length] ? "1" : "0");
  add_signature(parts, t, &list->problem);
  add_lists(parts, t, list, count);
  header_add_tables(resource_part(parts, "TABLES"), t, name, list, count);
  resource_fill("cli/header/skeleton.h.in", parts, &whole);
  fputs(whole.data, stdout);
  text_free(&whole);
  return KW_OK;
}
