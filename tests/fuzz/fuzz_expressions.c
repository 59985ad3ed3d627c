// A T1 expression means the same to the evaluator, which counts, and in Lua, which tunes.
#include <lauxlib.h>
#include <lualib.h>

#include "tests/fuzz/fuzz.h"
#include "tuner/support/resources.h"
#include "tuner/t1/expression.h"

static lua_State *start_lua(void) {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  REQUIRE(!luaL_dostring(lua, resource("t1/python.lua")));
  lua_setglobal(lua, "python");
  REQUIRE(!luaL_dostring(
      lua, "p = { a = 6, b = -4, c = 2.5, s = 'x' } setmetatable(_G, { __index = python })"));
  return lua;
}

// Lua takes powers as floats, and compares the operands of a chain that Python would never reach.
static void compare(const char *source, const char *code, value expected) {
  static lua_State *lua;
  if (!lua) lua = start_lua();
  REQUIRE(!luaL_loadstring(lua, code));
  const bool failed = lua_pcall(lua, 0, 1, 0) != LUA_OK;
  REQUIRE(!failed || strstr(code, "chain(") || strstr(code, "\"min\"") || strstr(code, "\"max\""));
  const bool is_exact =
      !failed && !strstr(source, "**") && !strchr(source, '.') && !strpbrk(source, "eE");
  if (is_exact && expected.kind == VALUE_WHOLE && !strchr(source, '/'))
    REQUIRE(lua_tonumber(lua, -1) == value_number(expected));
  lua_settop(lua, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static scope s = {.names = {"a", "b", "c", "s"},
                    .values = {{VALUE_WHOLE, .whole = 6},
                               {VALUE_WHOLE, .whole = -4},
                               {VALUE_REAL, .real = 2.5},
                               {VALUE_TEXT, .text = "x"}},
                    .count = 4,
                    .watched = 4};
  const char *source = as_string(data, size);
  arena memory = {0};
  node *tree;
  value result;
  text code = {0};
  text_add(&code, "return ");
  if (!expression_parse(source, &s, &memory, &tree) &&
      !expression_evaluate(tree, &s, &memory, &result) &&
      !expression_to_lua(tree, &s, &memory, &code))
    compare(source, code.data, result);
  text_free(&code);
  arena_free(&memory);
  return 0;
}
