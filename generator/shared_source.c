#include "generator/shared_source.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/text.h"
#include "generator/fields.h"
#include "generator/tokens.h"

// A run of blanks and comments counts as one space, or as one line break if it holds any. False
// if memory runs out.
static bool hash_program(shared_source *s) {
  text code = {0};
  const char *cursor = s->text, *gap = "";
  for (token next; (next = token_next(&cursor)).kind != TOKEN_END;) {
    if (next.kind == TOKEN_NEWLINE) {
      gap = "\n";
    } else if (next.kind == TOKEN_BLANK) {
      gap = *gap ? gap : " ";
    } else {
      text_add(&code, code.length ? gap : "");
      text_add_bytes(&code, next.start, next.length);
      gap = "";
    }
  }
  s->hash = hash_string(hash_string(0, s->options), text_string(&code));
  const bool failed = code.failed;
  text_free(&code);
  return !failed;
}

static int collect(lua_State *lua) {
  shared_source_release(*(shared_source **)lua_touserdata(lua, 1));
  return 0;
}

// Leaves on the stack a userdata that owns the source, even if an error cuts this short.
static void push_copy(lua_State *lua) {
  shared_source **owner = (shared_source **)lua_newuserdatauv(lua, sizeof(shared_source *), 0);
  *owner = NULL;
  lua_createtable(lua, 0, 1);
  lua_pushcfunction(lua, collect);
  lua_setfield(lua, -2, "__gc");
  lua_setmetatable(lua, -2);
  shared_source *s = *owner = calloc(1, sizeof *s);
  if (!s) fields_out_of_memory(lua);
  atomic_init(&s->users, 1);
  lua_pushvalue(lua, -2);
  s->text = field_string(lua, "text", &s->memory);
  s->located = field_string(lua, "located", &s->memory);
  s->options = field_string(lua, "options", &s->memory);
  s->reads = field_string(lua, "reads", &s->memory);
  if (!hash_program(s)) fields_out_of_memory(lua);
  lua_pop(lua, 1);
}

shared_source *shared_source_take(lua_State *lua) {
  if (lua_getfield(lua, -1, "shared") == LUA_TNIL) {
    lua_pop(lua, 1);
    push_copy(lua);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -3, "shared");
  }
  shared_source *source = *(shared_source **)lua_touserdata(lua, -1);
  lua_pop(lua, 1);
  atomic_fetch_add(&source->users, 1);
  return source;
}

void shared_source_release(shared_source *source) {
  if (!source || atomic_fetch_sub(&source->users, 1) > 1) return;
  arena_free(&source->memory);
  free(source);
}
