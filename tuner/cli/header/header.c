#include "tuner/cli/header/header.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/resources.h"
#include "generator/place.h"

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
      alike =
          other->args[j].role == first->args[j].role && other->args[j].type == first->args[j].type;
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

// The prefixes keep a template's names apart from one another and from C's keywords.
static void add_signature(resource_parts *parts, const gen_template *t,
                          const gen_problem *problem) {
  for (const gen_key *key = t->keys; key < t->keys + t->key_count; key++) {
    if (key->is_choice) continue;
    text_printf(resource_part(parts, "PARAMETERS"), "\n    cl_ulong size_%s,", key->name);
    text_printf(resource_part(parts, "SIZES"), "size_%s, ", key->name);
  }
  for (const gen_arg *arg = problem->args; arg < problem->args + problem->arg_count; arg++) {
    static const char *const roles[] = {"scalar", "input", "output", "inout"};
    const char *separator = arg == problem->args ? "" : ", ";
    if (arg->role == GEN_SCALAR) {
      text_printf(resource_part(parts, "PARAMETERS"), "\n    cl_%s arg_%s,", arg->type->ctype,
                  arg->name);
    } else {
      text_printf(resource_part(parts, "PARAMETERS"), "\n    cl_mem arg_%s, /* %s, of %s */",
                  arg->name, roles[arg->role], arg->type->ctype);
    }
    text_printf(resource_part(parts, "VALUES"), "%s&arg_%s", separator, arg->name);
    text_add(resource_part(parts, "ROLES"), arg->role == GEN_SCALAR   ? "s"
                                            : gen_arg_is_written(arg) ? "w"
                                                                      : "r");
  }
}

static void add_lists(resource_parts *parts, const gen_template *t, const emitted *list,
                      size_t count) {
  size_t sizes = 0, launches = 0, scratch = 0;
  for (size_t i = 0; i < t->key_count; i++) sizes += !t->keys[i].is_choice;
  for (const emitted *e = list; e < list + count; e++) {
    text_printf(resource_part(parts, "SHAPE_LIST"), " *   %s  (%s)\n", e->problem.shape, e->origin);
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
