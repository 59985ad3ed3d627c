// The data of a header: each source, each launch, and the shapes that they serve.
#include <string.h>

#include "runtime/images.h"
#include "tuner/cli/header/header.h"
#include "tuner/formats/json.h"

// C compilers need not take a string of over 4095 bytes.
enum { LONGEST_PIECE = 1000 };

void header_add_string(text *out, const char *string, size_t length) {
  text_add(out, "\"");
  for (size_t i = 0; i < length; i++) {
    const unsigned char c = (unsigned char)string[i], before = i ? (unsigned char)string[i - 1] : 0;
    if (c == '\n') {
      text_add(out, "\\n");
    } else if (c == '"' || c == '\\' || (c == '?' && before == '?')) {
      text_printf(out, "\\%c", c);
    } else {
      text_printf(out, c < ' ' || c > '~' ? "\\%03o" : "%c", c);
    }
  }
  text_add(out, "\"");
}

static size_t first_with_source(const emitted *list, size_t index) {
  size_t first = 0;
  while (list[first].variant.program_hash != list[index].variant.program_hash) first++;
  return first;
}

static void add_source(text *out, const char *name, size_t index, const char *source) {
  text_printf(out, "static const char *const %s_source_%zu[] = {\n", name, index);
  for (size_t length; *source; source += length) {
    length = strcspn(source, "\n");
    length = length >= LONGEST_PIECE ? LONGEST_PIECE : length + (source[length] == '\n');
    text_add(out, "    ");
    header_add_string(out, source, length);
    text_add(out, ",\n");
  }
  text_add(out, "    NULL};\n\n");
}

static void add_bindings(text *out, const gen_launch *launch) {
  static const char *const kinds[] = {
      [GEN_BIND_ARGUMENT] = "'a'", [GEN_BIND_SCRATCH] = "'s'",   [GEN_BIND_VALUE] = "'v'",
      [GEN_BIND_LOCAL] = "'l'",    [GEN_BIND_ITERATION] = "'i'", [GEN_BIND_OFFSET] = "'o'"};
  for (const gen_binding *b = launch->bindings; b < launch->bindings + launch->binding_count; b++) {
    text_printf(out, "    {%s, %zu, %zuu, %s", kinds[b->kind], b->index, b->size,
                b->value ? "\"" : "NULL");
    for (size_t i = 0; b->value && i < b->size; i++) text_printf(out, "\\x%02x", b->value[i]);
    text_add(out, b->value ? "\"},\n" : "},\n");
  }
}

// Each array ends with an empty row, since C has no empty arrays.
static void add_launches(text *out, const char *name, size_t index, const gen_variant *v) {
  text_printf(out, "static const struct %s_binding %s_bindings_%zu[] = {\n", name, name, index);
  for (size_t i = 0; i < v->launch_count; i++) add_bindings(out, &v->launches[i]);
  text_printf(out, "    {0, 0, 0, NULL}};\nstatic const struct %s_launch %s_launches_%zu[] = {\n",
              name, name, index);
  size_t bound = 0;
  for (const gen_loop *loop = v->loops; loop < v->loops + v->loop_count; loop++) {
    for (const gen_launch *l = v->launches + loop->first;
         l < v->launches + loop->first + loop->count; l++) {
      text_printf(out,
                  "    {\"%s\", %zu, {%zuu, %zuu, %zuu}, {%zu, %zu, %zu}, %zu, %zu, %zu, %uu},\n",
                  l->kernel, l->rank, l->items[0], l->items[1], l->items[2], l->group[0],
                  l->group[1], l->group[2], bound, l->binding_count, loop->count, loop->times);
      bound += l->binding_count;
    }
  }
  text_add(out, "    {NULL, 0, {0}, {0}, 0, 0, 0, 0}};\n\n");
}

static void add_argument(text *out, const gen_arg *arg) {
  const size_t each = arg->type->size, *sides = arg->image.extents;
  const cl_image_format format = arg->image.rank ? image_format_of(arg) : (cl_image_format){0};
  cl_uint sampler[3] = {0};
  if (arg->type->kind == ELEMENT_SAMPLER) sampler_properties(arg, sampler);
  text_printf(out, "{%zuu, %zuu, %zuu, {%zu, %zu, %zu}, {%#x, %#x}, {%u, %#x, %#x}}", arg->span,
              arg->row_length * each, arg->pitch * each, sides[0], sides[1],
              arg->image.rank == 3 ? sides[2] : 0, format.image_channel_order,
              format.image_channel_data_type, sampler[0], sampler[1], sampler[2]);
}

static void add_shape(text *out, const gen_template *t, const char *name, const emitted *list,
                      size_t index) {
  const gen_problem *problem = &list[index].problem;
  const gen_variant *v = &list[index].variant;
  json_t *sizes = json_parsed(problem->shape_json);
  text_add(out, "    {{");
  for (const gen_key *key = t->keys; key < t->keys + t->key_count; key++) {
    if (key->kind != GEN_KEY_CHOICE)
      text_printf(out, "%lldu, ", (long long)json_integer_value(json_object_get(sizes, key->name)));
  }
  json_decref(sizes);
  const bool needs_alignment = v->may_need_alignment && !list[index].is_unaligned;
  const size_t alignment = !needs_alignment ? 1 : v->takes_offsets ? problem->alignment : 0;
  text_printf(out, "0}, %zu,\n     {", alignment);
  for (size_t i = 0; i < problem->arg_count; i++) {
    text_add(out, i ? ",\n      " : "");
    add_argument(out, &problem->args[i]);
  }
  text_add(out, "},\n     {");
  for (size_t i = 0; i < v->scratch_count; i++) text_printf(out, "%zuu, ", v->scratch[i].bytes);
  const size_t source = first_with_source(list, index);
  text_printf(out, "0}, %zu, %s_source_%zu, ", source, name, source);
  header_add_string(out, v->options, strlen(v->options));
  text_printf(out, ", %s_launches_%zu, %s_bindings_%zu},\n", name, index, name, index);
}

void header_add_tables(text *out, const gen_template *t, const char *name, const emitted *list,
                       size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (first_with_source(list, i) == i) add_source(out, name, i, list[i].variant.program_source);
    add_launches(out, name, i, &list[i].variant);
  }
  text_printf(out, "static const struct %s_shape %s_shapes[] = {\n", name, name);
  for (size_t i = 0; i < count; i++) add_shape(out, t, name, list, i);
  text_add(out, "};");
}
