// What the generator's own Lua code gets from C: `require`, and the module "host". Templates see
// neither.
#ifndef KWHET_GENERATOR_HOST_H
#define KWHET_GENERATOR_HOST_H

#include <lua.h>

#include "generator/bundle.h"

// May raise a Lua error.
void host_install(lua_State *lua, bundle *files);

#endif
