#include "generator/problem.h"

#include <string.h>

#include "base/hash.h"
#include "generator/fields.h"
#include "generator/sandbox.h"
#include "generator/variant.h"

static void read_fill(lua_State *lua, const char *key, arena *memory, gen_fill *fill) {
  if (lua_getfield(lua, -1, key) == LUA_TTABLE) {
    size_t count;
    const uint64_t *given =
        field_list(lua, "given", memory, sizeof *given, element_integer, &count);
    memcpy(fill->given, given, count * sizeof *given);
    fill->code = field_string(lua, "code", memory);
    fill->text = field_string(lua, "text", memory);
    fill->is_range = field_integer(lua, "is_range") != 0;
  }
  lua_pop(lua, 1);
}

static void read_check(lua_State *lua, arena *memory, void *element) {
  gen_check *check = element;
  check->absolute = field_number(lua, "absolute");
  check->relative = field_number(lua, "relative");
  check->typical = field_number(lua, "typical");
  check->floor = field_number(lua, "floor");
  check->total = field_number(lua, "total");
  check->change = field_number(lua, "change");
  read_fill(lua, "fill", memory, &check->fill);
  read_fill(lua, "edge", memory, &check->edge);
}

// The field `type`, if it is that of a number.
static const element_type *read_number_type(lua_State *lua) {
  lua_getfield(lua, -1, "type");
  lua_getfield(lua, -1, "name");
  const element_type *type = element_type_named(lua_tostring(lua, -1));
  lua_pop(lua, 2);
  return type;
}

static void read_part(lua_State *lua, arena *memory, void *element) {
  *(element_part *)element = (element_part){
      field_string(lua, "name", memory), read_number_type(lua), field_integer(lua, "offset"),
      field_integer(lua, "lanes"), field_flag(lua, "is_complex")};
}

static const element_type *read_type(lua_State *lua, arena *memory) {
  const element_type *number = read_number_type(lua);
  if (number) return number;
  element_type *type = arena_alloc(memory, 1, sizeof *type);
  if (!type) fields_out_of_memory(lua);
  lua_getfield(lua, -1, "type");
  type->name = field_string(lua, "name", memory);
  type->ctype = field_string(lua, "ctype", memory);
  type->size = field_integer(lua, "size");
  type->kind = (element_kind)field_choice(lua, "kind", element_kind_names);
  type->parts =
      field_list(lua, "parts", memory, sizeof(element_part), read_part, &type->part_count);
  lua_pop(lua, 1);
  return type;
}

static void read_image(lua_State *lua, arena *memory, gen_image *image) {
  static const char *const orders[] = {"rgba", "bgra", NULL};
  const bool is_image = lua_getfield(lua, -1, "image") == LUA_TTABLE;
  image->is_normalized = is_image && field_flag(lua, "normalized");
  image->is_bgra = is_image && field_choice(lua, "order", orders);
  lua_pop(lua, 1);
  if (!is_image) return;
  const uint64_t *extents =
      field_list(lua, "extents", memory, sizeof *extents, element_integer, &image->rank);
  for (size_t i = 0; i < COUNT_OF(image->extents); i++)
    image->extents[i] = i < image->rank ? extents[image->rank - 1 - i] : 1;
}

static void read_sampler(lua_State *lua, gen_sampler *sampler) {
  static const char *const filters[] = {"nearest", "linear", NULL};
  static const char *const modes[] = {"none",   "clamp_to_edge",   "clamp",
                                      "repeat", "mirrored_repeat", NULL};
  lua_getfield(lua, -1, "type");
  *sampler = (gen_sampler){field_flag(lua, "normalized"), field_choice(lua, "filter", filters),
                           (gen_addressing)field_choice(lua, "address", modes)};
  lua_pop(lua, 1);
}

static void close_gaps(gen_arg *arg) {
  arg->row_length = arg->pitch = arg->count;
  arg->span = arg->bytes;
}

static void read_outline(lua_State *lua, arena *memory, void *element) {
  static const char *const roles[] = {"scalar", "input", "output", "inout", NULL};
  gen_arg *arg = element;
  arg->name = field_string(lua, "name", memory);
  arg->role = (gen_role)field_choice(lua, "role", roles);
  arg->type = read_type(lua, memory);
  arg->count = field_integer(lua, "count");
  arg->bytes = field_integer(lua, "bytes");
  arg->row_length = arg->last_extent = field_integer(lua, "last_extent");
  arg->pitch = field_integer(lua, "pitch");
  if (arg->pitch) {
    arg->span = field_integer(lua, "span");
  } else {
    close_gaps(arg);
  }
  read_image(lua, memory, &arg->image);
  if (arg->type->kind == ELEMENT_SAMPLER) read_sampler(lua, &arg->sampler);
}

static void read_arg(lua_State *lua, arena *memory, void *element) {
  gen_arg *arg = element;
  size_t count;
  read_outline(lua, memory, arg);
  arg->checks = field_list(lua, "checks", memory, sizeof(gen_check), read_check, &count);
  arg->is_independent = field_integer(lua, "independent") != 0;
  arg->is_repeatable = field_integer(lua, "repeatable") != 0;
  arg->is_supplied = field_integer(lua, "supplied") != 0;
  arg->has_comparison = field_integer(lua, "has_comparison") != 0;
}

static void read_problem(lua_State *lua, void *context) {
  gen_problem *p = context;
  p->shape = field_string(lua, "text", &p->memory);
  const char *dense = field_string(lua, "dense", &p->memory);
  p->dense_shape = dense ? dense : p->shape;
  p->alignment = field_integer(lua, "alignment");
  p->shape_json = field_string(lua, "json", &p->memory);
  const char *identity = field_string(lua, "identity", &p->memory);
  p->identity = identity ? hash_string(0, identity) : 0;
  if (identity) p->hard_identity = hash_string(0, field_string(lua, "hard_identity", &p->memory));
  p->flops = field_number(lua, "flops");
  p->bytes = field_number(lua, "bytes");
  p->args = field_list(lua, "args", &p->memory, sizeof *p->args, identity ? read_arg : read_outline,
                       &p->arg_count);
}

static kw_status create(gen_template *t, const char *function, const char *shape,
                        gen_problem *out) {
  *out = (gen_problem){0};
  const sandbox_request request = {function, {sandbox_string(shape)}, read_problem, out};
  const kw_status status = sandbox_call(t->sandbox, &request);
  if (status) gen_problem_free(out);
  return status;
}

kw_status gen_problem_create(gen_template *t, const char *shape, gen_problem *out) {
  return create(t, "problem", shape, out);
}

kw_status gen_problem_outline(gen_template *t, const char *shape, gen_problem *out) {
  return create(t, "outline", shape, out);
}

kw_status gen_problem_basis(gen_template *t, const char *shape, hash_name *out) {
  gen_problem problem;
  gen_variant reference;
  TRY(gen_problem_create(t, shape, &problem));
  const kw_status status = gen_variant_reference(t, shape, &reference);
  const uint64_t parts[] = {problem.identity, problem.hard_identity, reference.hash};
  *out = hash_to_name(hash_bytes(0, parts, sizeof parts));
  gen_variant_free(&reference);
  gen_problem_free(&problem);
  return status;
}

typedef struct {
  arena *memory;
  const element_type **type;
} type_reading;

static void read_argument_type(lua_State *lua, void *context) {
  const type_reading *reading = context;
  *reading->type = read_type(lua, reading->memory);
}

kw_status gen_argument_type(gen_template *t, const char *shape, const char *name, arena *memory,
                            const element_type **type) {
  const sandbox_request request = {"argument_type",
                                   {sandbox_string(shape), sandbox_string(name)},
                                   read_argument_type,
                                   &(type_reading){memory, type}};
  return sandbox_call(t->sandbox, &request);
}

bool gen_template_takes_blocks(const gen_template *t, const gen_problem *problem) {
  bool takes_blocks = problem->alignment > 0;
  for (size_t i = 0; i < t->key_count; i++) takes_blocks |= t->keys[i].kind == GEN_KEY_LEADING;
  return takes_blocks;
}

bool gen_arg_has_change(const gen_arg *arg) {
  bool has_change = false;
  for (size_t i = 0; i < element_part_count(arg->type); i++)
    has_change |= arg->checks[i].change > 0;
  return has_change && !arg->has_comparison;
}

void gen_problem_close_gaps(gen_problem *problem) {
  for (size_t i = 0; i < problem->arg_count; i++) close_gaps(&problem->args[i]);
}

void gen_problem_free(gen_problem *problem) {
  arena_free(&problem->memory);
  *problem = (gen_problem){0};
}
