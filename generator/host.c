#include "generator/host.h"

#include <lauxlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/hash.h"
#include "base/os/path.h"
#include "base/suggest.h"
#include "generator/elements.h"
#include "generator/fields.h"
#include "generator/sandbox.h"
#include "generator/tokens.h"
#include "generator/types.h"

// require(name): the module generator/lua/NAME.lua.
static int require(lua_State *lua) {
  const char *name = luaL_checkstring(lua, 1);
  luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  const int loaded = lua_gettop(lua);
  if (lua_getfield(lua, loaded, name) != LUA_TNIL) return 1;
  const char *code = embedded_find("generator/lua/", lua_pushfstring(lua, "%s.lua", name));
  if (!code) return luaL_error(lua, "no module '%s'", name);
  const char *chunk_name = lua_pushfstring(lua, "=kwhet/%s.lua", name);
  if (luaL_loadbufferx(lua, code, strlen(code), chunk_name, "t") != LUA_OK) return lua_error(lua);
  lua_call(lua, 0, 1);
  lua_pushvalue(lua, -1);
  lua_setfield(lua, loaded, name);
  return 1;
}

// host.read(name, may_add): a file of the template and its path, or nil and the reason.
static int read_file(lua_State *lua) {
  bundle *files = lua_touserdata(lua, lua_upvalueindex(1));
  const char *name = luaL_checkstring(lua, 1), *content;
  if (bundle_read(files, name, lua_toboolean(lua, 2), &content) == KW_OK) {
    lua_pushstring(lua, content);
    lua_pushfstring(lua, "%s%s", files->folder, name);
  } else {
    lua_pushnil(lua);
    lua_pushstring(lua, error_text());
  }
  return 2;
}

static int push_text(lua_State *lua) {
  lua_pushstring(lua, text_string(lua_touserdata(lua, 1)));
  return 1;
}

// host.header(path, may_add): a header and whether it is among the template's files, or nil. The
// text is pushed in a protected call, so that it is freed even if Lua runs out of memory.
static int read_header(lua_State *lua) {
  bundle *files = lua_touserdata(lua, lua_upvalueindex(1));
  const char *path = luaL_checkstring(lua, 1);
  text content = {0};
  bool is_kept;
  const kw_status status =
      bundle_read_header(files, path, lua_toboolean(lua, 2), &content, &is_kept);
  lua_pushcfunction(lua, push_text);
  lua_pushlightuserdata(lua, &content);
  const int outcome = lua_pcall(lua, 1, 1, 0);
  text_free(&content);
  if (outcome != LUA_OK || status == KW_MEMORY) fields_out_of_memory(lua);
  lua_pushboolean(lua, is_kept);
  return status ? 0 : 2;
}

// host.derived(name): a derived file of the template, or nil.
static int read_derived(lua_State *lua) {
  const bundle *files = lua_touserdata(lua, lua_upvalueindex(1));
  lua_pushstring(
      lua, bundle_find(files, lua_pushfstring(lua, BUNDLE_DERIVED "%s", luaL_checkstring(lua, 1))));
  return 1;
}

// host.tree(name, source, options): the derived file of that name, which is made from the source if
// it is missing; or nil and the reason.
static int read_tree(lua_State *lua) {
  bundle *files = lua_touserdata(lua, lua_upvalueindex(1));
  const char *source = luaL_checkstring(lua, 2), *options = luaL_checkstring(lua, 3);
  const char *name = lua_pushfstring(lua, BUNDLE_DERIVED "%s", luaL_checkstring(lua, 1));
  files->wants_trees = true;
  if (lua_pushstring(lua, bundle_find(files, name))) return 1;
  text tree = {0};
  kw_status status = files->read_tree
                         ? files->read_tree(source, options, &tree)
                         : FAIL(KW_UNSUPPORTED, "`kwhet tune` has not read it with these macros");
  if (!status)
    status = tree.failed ? FAIL_MEMORY() : bundle_put_derived(files, name, text_string(&tree));
  sandbox_restart_clock(lua);
  files->lacks_tree |= status != KW_OK;
  lua_pushcfunction(lua, push_text);
  lua_pushlightuserdata(lua, &tree);
  const int outcome = lua_pcall(lua, 1, 1, 0);
  text_free(&tree);
  if (outcome != LUA_OK || status == KW_MEMORY) fields_out_of_memory(lua);
  if (!status) return 1;
  lua_pushnil(lua);
  lua_pushstring(lua, error_text());
  return 2;
}

// host.is_folder(): whether the template's files come from the disk.
static int is_folder(lua_State *lua) {
  const bundle *files = lua_touserdata(lua, lua_upvalueindex(1));
  lua_pushboolean(lua, files->kind == BUNDLE_FOLDER);
  return 1;
}

// host.split_root(path): its root, which is empty if it is relative, and the rest. Both have only
// '/' for a separator.
static int split_root(lua_State *lua) {
  size_t length;
  const char *given = luaL_checklstring(lua, 1, &length);
  char *path = memcpy(lua_newuserdatauv(lua, length + 1, 0), given, length + 1);
  path_use_slashes(path);
  const size_t root = path_root_length(path);
  lua_pushlstring(lua, path, root);
  lua_pushlstring(lua, path + root, length - root);
  return 2;
}

// host.hash_code(source): a hash of OpenCL C without its comments and spacing.
static int hash_code(lua_State *lua) {
  const char *cursor = luaL_checkstring(lua, 1);
  uint64_t hash = 0;
  for (token t; (t = token_next(&cursor)).kind != TOKEN_END;) {
    if (t.kind == TOKEN_NAME || t.kind == TOKEN_OTHER) hash = hash_bytes(hash, t.start, t.length);
  }
  lua_pushstring(lua, hash_to_name(hash).hex);
  return 1;
}

// host.helper(name): a file of templates/lib, or nil.
static int read_helper(lua_State *lua) {
  lua_pushstring(lua, embedded_find("templates/lib/", luaL_checkstring(lua, 1)));
  return 1;
}

// host.unknown(what, word, names): the message for a word that is not among the names.
static int unknown(lua_State *lua) {
  const char *names[128];
  size_t count = 0;
  while (count < COUNT_OF(names) && lua_rawgeti(lua, 3, (lua_Integer)count + 1) == LUA_TSTRING) {
    names[count++] = lua_tostring(lua, -1);  // the list keeps the string alive
    lua_pop(lua, 1);
  }
  error_set_unknown(luaL_checkstring(lua, 1), luaL_checkstring(lua, 2), names, count);
  lua_pushstring(lua, error_text());
  return 1;
}

// host.types(): a list of { name, ctype, size, kind, precision }, for the types of numbers.
static int types(lua_State *lua) {
  lua_newtable(lua);
  for (const element_type *type = element_types; type->name; type++) {
    lua_newtable(lua);
    lua_pushstring(lua, type->name);
    lua_setfield(lua, -2, "name");
    lua_pushstring(lua, type->ctype);
    lua_setfield(lua, -2, "ctype");
    lua_pushinteger(lua, (lua_Integer)type->size);
    lua_setfield(lua, -2, "size");
    lua_pushstring(lua, element_kind_names[type->kind]);
    lua_setfield(lua, -2, "kind");
    lua_pushinteger(lua, type->precision);
    lua_setfield(lua, -2, "precision");
    lua_rawseti(lua, -2, type - element_types + 1);
  }
  return 1;
}

static const element_type *check_type(lua_State *lua, int position) {
  const element_type *type = element_type_named(luaL_checkstring(lua, position));
  luaL_argcheck(lua, type, position, "not the type of a number");
  return type;
}

// host.pack_float(type, value): its bytes, or nil if it is too large.
static int pack_float(lua_State *lua) {
  const element_type *type = check_type(lua, 1);
  char bytes[sizeof(double)];
  if (!element_store(type, numeric_of_real(luaL_checknumber(lua, 2)), bytes)) return 0;
  lua_pushlstring(lua, bytes, type->size);
  return 1;
}

// host.unpack(type, bytes, offset, stride): a list of the numbers at `offset`, `offset + stride`
// and so on.
static int unpack(lua_State *lua) {
  const element_type *type = check_type(lua, 1);
  size_t size;
  const char *bytes = luaL_checklstring(lua, 2, &size);
  const size_t offset = (size_t)luaL_checkinteger(lua, 3),
               stride = (size_t)luaL_checkinteger(lua, 4);
  luaL_argcheck(lua, stride >= type->size && offset <= stride - type->size, 4, "too small");
  lua_createtable(lua, (int)(size / stride), 0);
  for (size_t i = 0; i < size / stride; i++) {
    const numeric value = element_load(type, bytes + offset + i * stride);
    if (type->kind == ELEMENT_FLOAT) {
      lua_pushnumber(lua, value.real);
    } else {
      lua_pushinteger(lua, (lua_Integer)(value.real < 0 ? 0 - value.magnitude : value.magnitude));
    }
    lua_rawseti(lua, -2, (lua_Integer)i + 1);
  }
  return 1;
}

void host_install(lua_State *lua, bundle *files) {
  static const luaL_Reg functions[] = {
      {"read", read_file},
      {"header", read_header},
      {"is_folder", is_folder},
      {"hash_code", hash_code},
      {"helper", read_helper},
      {"unknown", unknown},
      {"types", types},
      {"pack_float", pack_float},
      {"unpack", unpack},
      {"derived", read_derived},
      {"tree", read_tree},
      {"split_root", split_root},
      {NULL, NULL},
  };
  lua_register(lua, "require", require);
  luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  lua_newtable(lua);
  lua_pushlightuserdata(lua, files);
  luaL_setfuncs(lua, functions, 1);
  lua_setfield(lua, -2, "host");
  lua_pop(lua, 1);
}
