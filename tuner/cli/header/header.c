#include "tuner/cli/header/header.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/resources.h"
#include "generator/place.h"

typedef enum {
  NAME,
  UPPER_NAME,
  KERNEL,
  MODEL,
  SHAPE_LIST,
  PARAMETERS,
  SIZES,
  VALUES,
  ROLES,
  COUNTS,
  TABLES,
  PART_COUNT
} part;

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

static kw_status add_names(text *parts, const char *kernel, const char *given) {
  if (!given && isdigit((unsigned char)*kernel)) text_add(&parts[NAME], "kernel_");
  for (const char *at = given ? given : kernel; *at; at++)
    text_add_bytes(&parts[NAME], *at == '-' && !given ? "_" : at, 1);
  const char *name = text_string(&parts[NAME]);
  bool valid = *name && !isdigit((unsigned char)*name);
  for (const char *at = name; *at; at++) {
    valid &= isalnum((unsigned char)*at) || *at == '_';
    text_printf(&parts[UPPER_NAME], "%c", toupper((unsigned char)*at));
  }
  return valid ? KW_OK : FAIL(KW_INVALID, "--name must be a name in C, but is '%s'", name);
}

// The prefixes keep a template's names apart from one another and from C's keywords.
static void add_signature(text *parts, const gen_template *t, const gen_problem *problem) {
  for (const gen_key *key = t->keys; key < t->keys + t->key_count; key++) {
    if (key->is_choice) continue;
    text_printf(&parts[PARAMETERS], "\n    cl_ulong size_%s,", key->name);
    text_printf(&parts[SIZES], "size_%s, ", key->name);
  }
  for (const gen_arg *arg = problem->args; arg < problem->args + problem->arg_count; arg++) {
    static const char *const roles[] = {"scalar", "input", "output", "inout"};
    const char *separator = arg == problem->args ? "" : ", ";
    if (arg->role == GEN_SCALAR) {
      text_printf(&parts[PARAMETERS], "\n    cl_%s arg_%s,", arg->type->ctype, arg->name);
    } else {
      text_printf(&parts[PARAMETERS], "\n    cl_mem arg_%s, /* %s, of %s */", arg->name,
                  roles[arg->role], arg->type->ctype);
    }
    text_printf(&parts[VALUES], "%s&arg_%s", separator, arg->name);
    text_add(&parts[ROLES], arg->role == GEN_SCALAR ? "s" : gen_arg_is_written(arg) ? "w" : "r");
  }
}

static void add_lists(text *parts, const gen_template *t, const emitted *list, size_t count) {
  size_t sizes = 0, launches = 0, scratch = 0;
  for (size_t i = 0; i < t->key_count; i++) sizes += !t->keys[i].is_choice;
  for (const emitted *e = list; e < list + count; e++) {
    text_printf(&parts[SHAPE_LIST], " *   %s  (%s)\n", e->problem.shape, e->origin);
    launches = e->variant.launch_count > launches ? e->variant.launch_count : launches;
    scratch = e->variant.scratch_count > scratch ? e->variant.scratch_count : scratch;
  }
  const char *upper = parts[UPPER_NAME].data;
  text_printf(&parts[COUNTS], "%s_SHAPES = %zu, %s_SIZES = %zu, %s_ARGS = %zu,\n  ", upper, count,
              upper, sizes, upper, list->problem.arg_count);
  text_printf(&parts[COUNTS], "%s_MOST_LAUNCHES = %zu, %s_MOST_SCRATCH = %zu", upper, launches,
              upper, scratch);
}

static void print_parts(const text *parts) {
  static const char *const names[PART_COUNT] = {"name",       "NAME",       "KERNEL", "MODEL",
                                                "SHAPE_LIST", "PARAMETERS", "SIZES",  "VALUES",
                                                "ROLES",      "COUNTS",     "TABLES"};
  named_text named[PART_COUNT];
  for (size_t i = 0; i < PART_COUNT; i++) named[i] = (named_text){names[i], text_string(&parts[i])};
  text whole = {0};
  resource_fill("cli/header/skeleton.h.in", named, PART_COUNT, &whole);
  fputs(whole.data, stdout);
  text_free(&whole);
}

kw_status header_print(const gen_template *t, const device_info *device, const char *name,
                       const emitted *list, size_t count) {
  TRY(check_alike(t, list, count));
  text parts[PART_COUNT] = {0};
  const kw_status status = add_names(parts, t->name, name);
  if (!status) {
    const char *model = device_model_name(device->name);
    text_add(&parts[KERNEL], t->name);
    header_add_string(&parts[MODEL], model, strlen(model));
    add_signature(parts, t, &list->problem);
    add_lists(parts, t, list, count);
    header_add_tables(&parts[TABLES], t, parts[NAME].data, list, count);
    print_parts(parts);
  }
  for (size_t i = 0; i < PART_COUNT; i++) text_free(&parts[i]);
  return status;
}
