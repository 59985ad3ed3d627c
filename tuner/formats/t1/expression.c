#include "tuner/formats/t1/expression.h"

#include <inttypes.h>
#include <lauxlib.h>
#include <lualib.h>
#include <string.h>

#include "base/memory.h"
#include "base/resources.h"
#include "base/suggest.h"

// What always lies at the bottom of the Lua stack. The last two are tables: from each name to its
// slot, and from the address of a list's items to that list.
enum { AT_COMPILE = 1, AT_VARIABLES, AT_SLOTS, AT_LISTS };

bool value_is_number(value v) {
  return v.kind == VALUE_WHOLE || v.kind == VALUE_REAL;
}

double value_number(value v) {
  return v.kind == VALUE_WHOLE ? (double)v.whole : v.real;
}

bool value_is_true(value v) {
  return value_is_number(v) ? value_number(v) != 0 : v.kind == VALUE_TEXT ? *v.text : v.count > 0;
}

static void scalar_to_lua(value v, text *out) {
  if (v.kind == VALUE_TEXT) text_add_lua(out, v.text);
  if (v.kind == VALUE_WHOLE) text_printf(out, v.whole < 0 ? "(%" PRId64 ")" : "%" PRId64, v.whole);
  if (v.kind != VALUE_REAL) return;
  const size_t start = out->length;
  text_add(out, "(");
  text_add_exact(out, v.real);
  text_add(out, strpbrk(text_string(out) + start, ".e") ? ")" : ".0)");
}

void value_to_lua(value v, text *out) {
  scalar_to_lua(v, out);
  if (v.kind != VALUE_LIST) return;
  text_add(out, "{");
  for (size_t i = 0; i < v.count; i++) {
    text_add(out, i ? ", " : "");
    scalar_to_lua(v.items[i], out);
  }
  text_add(out, "}");
}

static void push_scalar(lua_State *lua, value v) {
  if (v.kind == VALUE_NONE) lua_pushnil(lua);
  if (v.kind == VALUE_WHOLE) lua_pushinteger(lua, v.whole);
  if (v.kind == VALUE_REAL) lua_pushnumber(lua, v.real);
  if (v.kind == VALUE_TEXT) lua_pushstring(lua, v.text);
}

// The __index of the table of variables. Its upvalues are the scope, the slots and the lists.
static int read_variable(lua_State *lua) {
  scope *s = lua_touserdata(lua, lua_upvalueindex(1));
  lua_rawget(lua, lua_upvalueindex(2));
  const size_t slot = (size_t)lua_tointeger(lua, -1);
  const value v = s->values[slot];
  if (slot < s->watched && !memchr(s->reads, (int)slot, s->read_count))
    s->reads[s->read_count++] = (uint8_t)slot;
  push_scalar(lua, v);
  if (v.kind != VALUE_LIST || lua_rawgetp(lua, lua_upvalueindex(3), v.items) != LUA_TNIL) return 1;
  lua_newtable(lua);
  for (size_t i = 0; i < v.count; i++) {
    push_scalar(lua, v.items[i]);
    lua_rawseti(lua, -2, (lua_Integer)i + 1);
  }
  lua_pushvalue(lua, -1);
  lua_rawsetp(lua, lua_upvalueindex(3), v.items);
  return 1;
}

void python_files(named_text files[PYTHON_FILES]) {
  files[0] = (named_text){"kwhet_python_parser.lua", resource("formats/t1/python_parser.lua")};
  files[1] =
      (named_text){"kwhet_python_operations.lua", resource("formats/t1/python_operations.lua")};
  files[2] = (named_text){"kwhet_python.lua", resource("formats/t1/python.lua")};
}

// Only kwhet's own code runs in this state, so it needs no sandbox.
static lua_State *open_lua(scope *s) {
  named_text files[PYTHON_FILES];
  python_files(files);
  lua_State *lua = must_have(luaL_newstate());
  luaL_openlibs(lua);
  luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  luaL_loadstring(lua, files[0].content);
  lua_setfield(lua, -2, "kwhet_python_parser");
  luaL_loadstring(lua, files[1].content);
  lua_setfield(lua, -2, "kwhet_python_operations");
  luaL_loadstring(lua, files[2].content);
  lua_call(lua, 0, 1);
  lua_getfield(lua, -1, "compile");
  lua_replace(lua, AT_COMPILE);
  lua_settop(lua, AT_COMPILE);
  for (int i = AT_VARIABLES; i <= AT_LISTS; i++) lua_newtable(lua);
  lua_newtable(lua);
  lua_pushlightuserdata(lua, s);
  lua_pushvalue(lua, AT_SLOTS);
  lua_pushvalue(lua, AT_LISTS);
  lua_pushcclosure(lua, read_variable, 3);
  lua_setfield(lua, -2, "__index");
  lua_setmetatable(lua, AT_VARIABLES);
  return lua;
}

void scope_close(scope *s) {
  if (s->lua) lua_close(s->lua);
  s->lua = NULL;
}

// Calls the function that lies under its one argument, for two results.
static kw_status call(lua_State *lua) {
  return lua_pcall(lua, 1, 2, 0) == LUA_OK ? KW_OK : FAIL(KW_TEMPLATE, "%s", lua_tostring(lua, -1));
}

// The names that the expression uses are on top of the stack.
static kw_status bind_names(scope *s, expression *e) {
  for (lua_Integer i = 1; lua_rawgeti(s->lua, -1, i) != LUA_TNIL; i++) {
    const char *name = lua_tostring(s->lua, -1);
    size_t slot = 0;
    while (slot < s->count && strcmp(s->names[slot], name) != 0) slot++;
    if (slot == s->count) error_set_unknown("name", name, s->names, s->count);
    if (slot == s->count) return KW_TEMPLATE;
    e->uses[slot] = true;
    lua_pushinteger(s->lua, (lua_Integer)slot);
    lua_rawset(s->lua, AT_SLOTS);
  }
  lua_pop(s->lua, 2);
  e->compiled = luaL_ref(s->lua, LUA_REGISTRYINDEX);
  return KW_OK;
}

kw_status expression_parse(const char *source, scope *s, expression *out) {
  if (strlen(source) > LONGEST_EXPRESSION) return FAIL(KW_TEMPLATE, "it is longer than 1 MiB");
  if (!s->lua) s->lua = open_lua(s);
  *out = (expression){.source = source};
  lua_settop(s->lua, AT_LISTS);
  lua_pushvalue(s->lua, AT_COMPILE);
  lua_pushstring(s->lua, source);
  TRY(call(s->lua));
  return bind_names(s, out);
}

static value pop_scalar(lua_State *lua, arena *memory) {
  const value v = lua_isinteger(lua, -1) ? (value){VALUE_WHOLE, .whole = lua_tointeger(lua, -1)}
                  : lua_type(lua, -1) == LUA_TNUMBER
                      ? (value){VALUE_REAL, .real = lua_tonumber(lua, -1)}
                      : (value){VALUE_TEXT, .text = must_keep(memory, lua_tostring(lua, -1))};
  lua_pop(lua, 1);
  return v;
}

kw_status expression_evaluate(const expression *e, scope *s, arena *memory, value *out) {
  lua_State *lua = s->lua;
  s->steps = s->read_count = 0;
  *out = e->constant;
  if (!e->source) return KW_OK;
  lua_settop(lua, AT_LISTS);
  lua_rawgeti(lua, LUA_REGISTRYINDEX, e->compiled);
  lua_pushvalue(lua, AT_VARIABLES);
  TRY(call(lua));
  s->steps = (size_t)pop_scalar(lua, memory).whole;
  if (!lua_istable(lua, -1)) {
    *out = pop_scalar(lua, memory);
    return KW_OK;
  }
  value *items = must_alloc_in(memory, lua_rawlen(lua, -1), sizeof *items);
  *out = (value){VALUE_LIST, .items = items, .count = lua_rawlen(lua, -1)};
  for (size_t i = 0; i < out->count; i++) {
    if (lua_rawgeti(lua, -1, (lua_Integer)i + 1) == LUA_TTABLE)
      return FAIL(KW_TEMPLATE, "it gives a list within a list");
    items[i] = pop_scalar(lua, memory);
  }
  return KW_OK;
}

kw_status expression_to_lua(const expression *e, const scope *s, text *out) {
  if (!e->source) {
    value_to_lua(e->constant, out);
    return KW_OK;
  }
  text_add(out, "evaluate(p, ");
  text_add_lua(out, e->source);
  size_t constants = 0;
  for (size_t i = s->watched; i < s->count; i++) {
    if (!e->uses[i]) continue;
    if (!s->values[i].kind) return FAIL(KW_TEMPLATE, "'%s' has no one value here", s->names[i]);
    text_printf(out, "%s[\"%s\"] = ", constants++ ? "" : ", function() return { ", s->names[i]);
    value_to_lua(s->values[i], out);
    text_add(out, ", ");
  }
  text_add(out, constants ? "} end)" : ")");
  return KW_OK;
}
