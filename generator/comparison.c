#include "generator/comparison.h"

#include <stdlib.h>

#include "generator/fields.h"
#include "generator/sandbox.h"

typedef struct {
  bool agrees;
  bool asks;  // for that array, before it can tell
  size_t arg;
  gen_side side;
} verdict;

static void read_verdict(lua_State *lua, void *context) {
  verdict *v = context;
  v->asks = field_flag(lua, "index");
  v->arg = field_integer(lua, "index");
  v->side = (gen_side)field_integer(lua, "side");
  v->agrees = lua_getfield(lua, -1, "reason") == LUA_TNIL;
  if (!v->agrees) error_set("%s", lua_tostring(lua, -1));
}

// As Lua's string.pack("=BBs") would write it.
static kw_status add_array(text *arrays, const gen_problem *problem, size_t arg, gen_side side,
                           gen_array_reader *read, void *context) {
  const size_t size = problem->args[arg].bytes;
  char *bytes = malloc(size + 1);
  if (!bytes) return FAIL_MEMORY();
  read(context, arg, side, bytes);
  text_add_bytes(arrays, (const char[]){(char)side, (char)arg}, 2);
  text_add_bytes(arrays, (const char *)&size, sizeof size);
  text_add_bytes(arrays, bytes, size);
  free(bytes);
  return arrays->failed ? FAIL_MEMORY() : KW_OK;
}

kw_status gen_compare(gen_template *t, const gen_problem *problem, size_t arg,
                      gen_array_reader *read, void *context, bool *agrees) {
  text arrays = {0};
  verdict v = {.asks = true, .arg = arg, .side = GEN_GOT};
  kw_status status = add_array(&arrays, problem, arg, GEN_WANTED, read, context);
  while (!status && v.asks) {
    status = add_array(&arrays, problem, v.arg, v.side, read, context);
    const sandbox_request request = {"compare",
                                     {sandbox_string(problem->shape),
                                      sandbox_string(problem->args[arg].name),
                                      {arrays.data, arrays.length}},
                                     read_verdict,
                                     &v};
    if (!status) status = sandbox_call(t->sandbox, &request);
  }
  text_free(&arrays);
  *agrees = v.agrees;
  return status;
}
