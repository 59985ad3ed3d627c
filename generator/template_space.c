#include "generator/template_space.h"

#include <string.h>

#include "generator/fields.h"
#include "generator/sandbox.h"
#include "generator/walk.h"

typedef struct {
  gen_template *template;
  const char *shape;
  size_t point_bytes;
} binding;

static void read_param(lua_State *lua, arena *memory, void *element) {
  space_param *param = element;
  param->name = field_string(lua, "name", memory);
  param->texts = field_list(lua, "texts", memory, sizeof(char *), element_string, &param->count);
  param->numbers =
      field_list(lua, "numbers", memory, sizeof(double), element_number, &param->count);
}

static void read_position(lua_State *lua, arena *memory, void *element) {
  (void)memory;
  *(uint16_t *)element = (uint16_t)lua_tointeger(lua, -1);
}

static void read_allowed(lua_State *lua, arena *memory, void *element) {
  space_values *allowed = element;
  allowed->values = field_list(lua, NULL, memory, sizeof(uint16_t), read_position, &allowed->count);
}

static void read_constraint(lua_State *lua, arena *memory, void *element) {
  element_string(lua, memory, (void *)&((space_constraint *)element)->where);
}

static void read_branch(lua_State *lua, arena *memory, void *element) {
  space_branch *branch = element;
  size_t count;
  branch->allowed = field_list(lua, "allowed", memory, sizeof(space_values), read_allowed, &count);
  branch->constraints = field_list(lua, "constraints", memory, sizeof(space_constraint),
                                   read_constraint, &branch->constraint_count);
}

static void read_space(lua_State *lua, void *context) {
  space *s = context;
  s->params =
      field_list(lua, "params", &s->memory, sizeof(space_param), read_param, &s->param_count);
  s->branches =
      field_list(lua, "branches", &s->memory, sizeof(space_branch), read_branch, &s->branch_count);
}

static void read_verdict(lua_State *lua, void *context) {
  space_verdict *verdict = context;
  size_t size;
  const char *bytes = lua_tolstring(lua, -1, &size);
  verdict->holds = bytes[0] != 0;
  verdict->read_count = size - 1;
  memcpy(verdict->reads, bytes + 1, size - 1);
}

static kw_status judge(void *context, size_t branch, size_t constraint, const point *p,
                       space_verdict *verdict) {
  const binding *b = context;
  const uint16_t which[] = {(uint16_t)branch, (uint16_t)constraint};
  const sandbox_request request = {
      "constraint",
      {sandbox_string(b->shape), {which, sizeof which}, {p->at, b->point_bytes}},
      read_verdict,
      verdict};
  return sandbox_call_counted(b->template->sandbox, &request, &verdict->effort);
}

kw_status template_space_create(gen_template *t, const char *shape, space *out) {
  *out = (space){.judge = judge};
  const sandbox_request request = {.function = "space", .read = read_space, .context = out};
  TRY(sandbox_call(t->sandbox, &request));
  binding *b = arena_alloc(&out->memory, 1, sizeof *b);
  if (!b) return FAIL_MEMORY();
  *b = (binding){t, arena_string(&out->memory, shape), out->param_count * sizeof(uint16_t)};
  out->context = b;
  return b->shape ? KW_OK : FAIL_MEMORY();
}

static void read_point(lua_State *lua, void *context) {
  size_t size;
  const char *bytes = lua_tolstring(lua, -1, &size);
  memcpy(((point *)context)->at, bytes, size);
}

kw_status template_space_point(space *s, const char *config, point *out) {
  const binding *b = s->context;
  *out = (point){{0}};
  const sandbox_request request = {
      "point", {sandbox_string(b->shape), sandbox_string(config)}, read_point, out};
  return sandbox_call(b->template->sandbox, &request);
}

static const char *strictest_constraint(const space_branch *branch) {
  const space_constraint *strictest = branch->constraints;
  for (size_t i = 1; i < branch->constraint_count; i++) {
    if (branch->constraints[i].rejections > strictest->rejections)
      strictest = &branch->constraints[i];
  }
  return strictest->where;
}

kw_status template_space_default(space *s, point *out) {
  const binding *b = s->context;
  point stated;
  TRY(template_space_point(s, "{}", &stated));
  const size_t first = space_branch_of(s, &stated);
  bool gave_up = false;
  for (size_t i = 0; i < s->branch_count; i++) {
    walk w;
    walk_outcome outcome;
    walk_start(&w, s, (first + i) % s->branch_count, &stated);
    TRY(walk_next(&w, SPACE_EFFORT, &outcome));
    *out = w.at;
    if (outcome == WALK_FOUND) return KW_OK;
    gave_up |= outcome == WALK_OUT_OF_EFFORT;
  }
  return FAIL(KW_UNSUPPORTED,
              "%s: the constraints leave no variant of %s at %s%s; this one rejects most",
              strictest_constraint(&s->branches[first]), b->template->name, b->shape,
              gave_up ? " near the default" : "");
}
