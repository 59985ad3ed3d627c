#include "generator/fields.h"

#include <lauxlib.h>

void fields_out_of_memory(lua_State *lua) {
  lua_pushliteral(lua, "not enough memory");  // lua_error turns this text into LUA_ERRMEM
  lua_error(lua);
  __builtin_unreachable();
}

static void *checked(lua_State *lua, void *block) {
  if (!block) fields_out_of_memory(lua);
  return block;
}

void element_string(lua_State *lua, arena *memory, void *element) {
  const char *string = lua_tostring(lua, -1);
  *(const char **)element = string ? checked(lua, arena_string(memory, string)) : NULL;
}

void element_integer(lua_State *lua, arena *memory, void *element) {
  (void)memory;
  *(uint64_t *)element = (uint64_t)lua_tointeger(lua, -1);
}

void element_number(lua_State *lua, arena *memory, void *element) {
  (void)memory;
  *(double *)element = lua_tonumber(lua, -1);
}

static void field(lua_State *lua, const char *key, arena *memory, element_reader *read, void *out) {
  lua_getfield(lua, -1, key);
  read(lua, memory, out);
  lua_pop(lua, 1);
}

const char *field_string(lua_State *lua, const char *key, arena *memory) {
  const char *value;
  field(lua, key, memory, element_string, (void *)&value);
  return value;
}

uint64_t field_integer(lua_State *lua, const char *key) {
  uint64_t value;
  field(lua, key, NULL, element_integer, &value);
  return value;
}

bool field_flag(lua_State *lua, const char *key) {
  lua_getfield(lua, -1, key);
  const bool value = lua_toboolean(lua, -1);
  lua_pop(lua, 1);
  return value;
}

double field_number(lua_State *lua, const char *key) {
  double value;
  field(lua, key, NULL, element_number, &value);
  return value;
}

int field_choice(lua_State *lua, const char *key, const char *const *names) {
  lua_getfield(lua, -1, key);
  const int position = luaL_checkoption(lua, -1, NULL, names);
  lua_pop(lua, 1);
  return position;
}

void *field_list(lua_State *lua, const char *key, arena *memory, size_t element_size,
                 element_reader *read, size_t *count) {
  luaL_checkstack(lua, 4, NULL);
  if (key) lua_getfield(lua, -1, key);
  *count = (size_t)lua_rawlen(lua, -1);
  char *array = checked(lua, arena_alloc(memory, *count, element_size));
  for (size_t i = 0; i < *count; i++) {
    lua_rawgeti(lua, -1, (lua_Integer)i + 1);
    read(lua, memory, array + i * element_size);
    lua_pop(lua, 1);
  }
  if (key) lua_pop(lua, 1);
  return array;
}
