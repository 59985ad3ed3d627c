// A Lua state with caps on memory and time, running generator/lua/api.lua.
//
// Lua's errors longjmp, and with a memory cap any call can raise one. So there is one way in,
// sandbox_call, and whatever runs below it allocates only from arenas that its caller owns.
#ifndef KWHET_GENERATOR_SANDBOX_H
#define KWHET_GENERATOR_SANDBOX_H

#include <lua.h>
#include <stdint.h>

#include "generator/bundle.h"

typedef struct sandbox sandbox;

typedef struct {
  const void *data;
  size_t size;
} sandbox_arg;

// Copies a call's result, which is on top of the stack. It may raise a Lua error.
typedef void sandbox_reader(lua_State *lua, void *context);

typedef struct {
  const char *function;
  sandbox_arg args[5];   // strings; the first with NULL data ends the list
  sandbox_reader *read;  // may be NULL
  void *context;
} sandbox_request;

sandbox_arg sandbox_string(const char *string);

// `files` must outlive the sandbox.
kw_status sandbox_open(bundle *files, sandbox **out);
void sandbox_close(sandbox *box);
// For C code that Lua has called: its time does not count against the template.
void sandbox_restart_clock(lua_State *lua);
// Not for two threads at once.
kw_status sandbox_call(sandbox *box, const sandbox_request *request);
// Likewise, and tells how many instructions Lua ran: roughly, but right on average.
kw_status sandbox_call_counted(sandbox *box, const sandbox_request *request,
                               uint64_t *instructions);

#endif
