#include "generator/explanation.h"

#include "generator/fields.h"
#include "generator/sandbox.h"

static void read_step(lua_State *lua, arena *memory, void *element) {
  *(named_text *)element =
      (named_text){field_string(lua, "name", memory), field_string(lua, "source", memory)};
}

static void read_explanation(lua_State *lua, void *context) {
  gen_explanation *e = context;
  e->summary = field_string(lua, "summary", &e->memory);
  e->reorders = field_integer(lua, "reorders") != 0;
  e->notes = field_list(lua, "notes", &e->memory, sizeof *e->notes, element_string, &e->note_count);
  e->steps = field_list(lua, "steps", &e->memory, sizeof *e->steps, read_step, &e->step_count);
}

kw_status gen_explain(gen_template *t, const char *shape, const char *config, bool wants_steps,
                      gen_explanation *out) {
  const sandbox_request request = {
      "explanation",
      {sandbox_string(shape), sandbox_string(config), sandbox_string(wants_steps ? "steps" : "")},
      read_explanation,
      out};
  return sandbox_call(t->sandbox, &request);
}
