#include "generator/sandbox.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/c_locale.h"
#include "base/os/clock.h"
#include "generator/heap.h"
#include "generator/host.h"

enum {
  MOST_MEBIBYTES = 256,
  MOST_SECONDS = 3,  // of processor time, for each call
  INSTRUCTIONS_PER_CHECK = 4000,
};

struct sandbox {
  lua_State *lua;
  bundle *files;
  c_locale *locale;  // so that the application's locale cannot affect numbers or sorting
  heap heap;
  size_t bytes;
  bool over_memory;
  double deadline;  // 0 until the call has run long enough to be worth reading the clock
  uint64_t instructions;
  const sandbox_request *request;
};

static const char api_key[] = "kwhet.api";

static void *allocate(void *context, void *block, size_t old_size, size_t new_size) {
  sandbox *box = context;
  if (!block) old_size = 0;
  if (new_size > old_size && new_size - old_size > ((size_t)MOST_MEBIBYTES << 20) - box->bytes) {
    box->over_memory = true;
    return NULL;
  }
  block = heap_resize(&box->heap, block, old_size, new_size);
  if (block || new_size == 0) box->bytes += new_size - old_size;
  return block;
}

static sandbox *sandbox_of(lua_State *lua) {
  void *box;
  lua_getallocf(lua, &box);
  return box;
}

void sandbox_restart_clock(lua_State *lua) {
  sandbox_of(lua)->deadline = 0;
}

// Once the time is up, every instruction raises the error again, so pcall cannot swallow it.
static void check_time(lua_State *lua, lua_Debug *unused) {
  (void)unused;
  sandbox *box = sandbox_of(lua);
  box->instructions += INSTRUCTIONS_PER_CHECK;
  const double now = os_thread_seconds();
  if (box->deadline == 0) box->deadline = now + MOST_SECONDS;
  if (now < box->deadline) return;
  lua_sethook(lua, check_time, LUA_MASKCOUNT, 1);
  lua_pushfstring(lua, "still running after %d seconds; is a loop endless?", MOST_SECONDS);
  lua_error(lua);
}

static int start(lua_State *lua) {
  static const luaL_Reg libraries[] = {
      {LUA_GNAME, luaopen_base}, {"string", luaopen_string}, {"table", luaopen_table},
      {"math", luaopen_math},    {"utf8", luaopen_utf8},     {"debug", luaopen_debug},
  };
  // Nearly all that a call makes is garbage by its end.
  lua_gc(lua, LUA_GCGEN, 100, 0);
  for (size_t i = 0; i < COUNT_OF(libraries); i++) {
    luaL_requiref(lua, libraries[i].name, libraries[i].func, 1);
  }
  host_install(lua, sandbox_of(lua)->files);
  lua_getglobal(lua, "require");
  lua_pushstring(lua, "api");
  lua_call(lua, 1, 1);
  lua_setfield(lua, LUA_REGISTRYINDEX, api_key);
  return 0;
}

static int serve(lua_State *lua) {
  const sandbox_request *request = sandbox_of(lua)->request;
  lua_getfield(lua, LUA_REGISTRYINDEX, api_key);
  lua_getfield(lua, -1, request->function);
  int count = 0;
  for (; count < (int)COUNT_OF(request->args) && request->args[count].data; count++) {
    lua_pushlstring(lua, request->args[count].data, request->args[count].size);
  }
  lua_call(lua, count, 1);
  if (request->read) request->read(lua, request->context);
  return 0;
}

// The message handler. It leaves the message as the error text, and returns the status.
static int explain(lua_State *lua) {
  static const char *const kinds[] = {"template", "shape", "unsupported", "invalid", NULL};
  static const kw_status statuses[] = {KW_TEMPLATE, KW_BAD_SHAPE, KW_UNSUPPORTED, KW_INVALID};
  lua_sethook(lua, NULL, 0, 0);
  if (lua_getfield(lua, LUA_REGISTRYINDEX, api_key) != LUA_TTABLE) {
    lua_settop(lua, 1);
    return 1;
  }
  lua_getfield(lua, -1, "explain");
  lua_pushvalue(lua, 1);
  lua_call(lua, 1, 2);
  error_set("%s", lua_tostring(lua, -1));
  lua_pushinteger(lua, statuses[luaL_checkoption(lua, -2, NULL, kinds)]);
  return 1;
}

static kw_status failure(const sandbox *box, int outcome) {
  const char *folder = box->files->folder, *main = box->files->files[0].name;
  if (lua_isinteger(box->lua, -1)) return (kw_status)lua_tointeger(box->lua, -1);
  if (box->over_memory) {
    return FAIL(KW_TEMPLATE, "%s%s: uses more than %d MiB of memory", folder, main, MOST_MEBIBYTES);
  }
  if (outcome == LUA_ERRMEM) return FAIL_MEMORY();
  const bool has_message = lua_type(box->lua, -1) == LUA_TSTRING;
  return FAIL(KW_TEMPLATE, "%s%s: %s", folder, main,
              has_message ? lua_tostring(box->lua, -1) : "failed");
}

static kw_status protect(sandbox *box, lua_CFunction function, bool counted) {
  c_locale_enter(box->locale);
  box->deadline = 0;
  box->over_memory = false;
  // The instruction count carries over between calls, so that short calls add up too. Built-ins are
  // not counted unless asked: it slows Lua by a third, and they have no endless loops.
  if (box->files->kind == BUNDLE_BUILTIN && !counted) {
    lua_sethook(box->lua, NULL, 0, 0);
  } else if (lua_gethookcount(box->lua) != INSTRUCTIONS_PER_CHECK) {
    lua_sethook(box->lua, check_time, LUA_MASKCOUNT, INSTRUCTIONS_PER_CHECK);
  }
  lua_pushcfunction(box->lua, explain);
  lua_pushcfunction(box->lua, function);
  const int outcome = lua_pcall(box->lua, 0, 0, 1);
  const kw_status status = outcome == LUA_OK ? KW_OK : failure(box, outcome);
  lua_settop(box->lua, 0);
  c_locale_leave(box->locale);
  return status;
}

sandbox_arg sandbox_string(const char *string) {
  return (sandbox_arg){string, strlen(string)};
}

kw_status sandbox_open(bundle *files, sandbox **out) {
  sandbox *box = calloc(1, sizeof *box);
  if (!box) return FAIL_MEMORY();
  box->files = files;
  box->locale = c_locale_open();
  box->lua = box->locale ? lua_newstate(allocate, box) : NULL;
  const kw_status status = box->lua ? protect(box, start, false) : FAIL_MEMORY();
  if (status) sandbox_close(box);
  *out = status ? NULL : box;
  return status;
}

void sandbox_close(sandbox *box) {
  if (!box) return;
  if (box->lua) lua_close(box->lua);
  heap_close(&box->heap);
  c_locale_close(box->locale);
  free(box);
}

kw_status sandbox_call(sandbox *box, const sandbox_request *request) {
  box->request = request;
  return protect(box, serve, false);
}

kw_status sandbox_call_counted(sandbox *box, const sandbox_request *request,
                               uint64_t *instructions) {
  box->request = request;
  box->instructions = 0;
  const kw_status status = protect(box, serve, true);
  *instructions = box->instructions;
  return status;
}
