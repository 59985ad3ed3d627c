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

static void read_arg(lua_State *lua, arena *memory, void *element) {
  static const char *const roles[] = {"scalar", "input", "output", "inout", NULL};
  gen_arg *arg = element;
  arg->name = field_string(lua, "name", memory);
  arg->role = (gen_role)field_choice(lua, "role", roles);
  arg->type = element_type_named(field_string(lua, "type", memory));
  arg->count = field_integer(lua, "count");
  arg->bytes = field_integer(lua, "bytes");
  arg->absolute = field_number(lua, "absolute");
  arg->relative = field_number(lua, "relative");
  arg->typical = field_number(lua, "typical");
  arg->least = field_number(lua, "least");
  arg->total = field_number(lua, "total");
  arg->change = field_number(lua, "change");
  arg->is_independent = field_integer(lua, "independent") != 0;
  arg->is_repeatable = field_integer(lua, "repeatable") != 0;
  arg->is_supplied = field_integer(lua, "supplied") != 0;
  read_fill(lua, "fill", memory, &arg->fill);
  read_fill(lua, "edge", memory, &arg->edge);
}

static void read_problem(lua_State *lua, void *context) {
  gen_problem *p = context;
  p->shape = field_string(lua, "text", &p->memory);
  p->shape_json = field_string(lua, "json", &p->memory);
  const char *identity = field_string(lua, "identity", &p->memory);
  p->identity = identity ? hash_string(0, identity) : 0;
  if (identity) p->hard_identity = hash_string(0, field_string(lua, "hard_identity", &p->memory));
  p->flops = field_number(lua, "flops");
  p->bytes = field_number(lua, "bytes");
  p->args = field_list(lua, "args", &p->memory, sizeof *p->args, read_arg, &p->arg_count);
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

void gen_problem_free(gen_problem *problem) {
  arena_free(&problem->memory);
  *problem = (gen_problem){0};
}
