// For sandbox readers: copying fields out of the table on top of the Lua stack. Running out of
// memory raises a Lua error.
#ifndef KWHET_GENERATOR_FIELDS_H
#define KWHET_GENERATOR_FIELDS_H

#include <lua.h>
#include <stdint.h>

#include "base/arena.h"

// Reads the list element on top of the stack into `element`.
typedef void element_reader(lua_State *lua, arena *memory, void *element);

_Noreturn void fields_out_of_memory(lua_State *lua);

// NULL if the field is nil.
const char *field_string(lua_State *lua, const char *key, arena *memory);
uint64_t field_integer(lua_State *lua, const char *key);
bool field_flag(lua_State *lua, const char *key);
double field_number(lua_State *lua, const char *key);
// The position of the field's text in `names`, which ends with NULL.
int field_choice(lua_State *lua, const char *key, const char *const *names);
// An array made from the list at `key`, or from the table itself if `key` is NULL.
void *field_list(lua_State *lua, const char *key, arena *memory, size_t element_size,
                 element_reader *read, size_t *count);

element_reader element_string;   // const char *
element_reader element_integer;  // uint64_t
element_reader element_number;   // double

#endif
