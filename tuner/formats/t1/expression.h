// The Python expressions of T1 files, for C. What they mean is in python.lua alone.
#ifndef KWHET_TUNER_FORMATS_T1_EXPRESSION_H
#define KWHET_TUNER_FORMATS_T1_EXPRESSION_H

#include <stdint.h>

#include "base/arena.h"
#include "base/text.h"

enum { MOST_NAMES = 256, LONGEST_EXPRESSION = 1 << 20 };

// True and False are whole numbers, as in Python.
typedef enum { VALUE_NONE, VALUE_WHOLE, VALUE_REAL, VALUE_TEXT, VALUE_LIST } value_kind;

typedef struct value {
  value_kind kind;
  union {
    int64_t whole;
    double real;
    const char *text;
    const struct value *items;  // they must not change while the scope is open
  };
  size_t count;  // of a list
} value;

bool value_is_number(value v);
double value_number(value v);
bool value_is_true(value v);
// As a Lua literal.
void value_to_lua(value v, text *out);

// Start with a zeroed one, and close it. It must not move.
typedef struct {
  const char *names[MOST_NAMES];
  value values[MOST_NAMES];  // VALUE_NONE for a name that has none now
  size_t count;
  size_t watched;  // the first so many names are noted in `reads` when they are first read
  uint8_t reads[64];
  size_t read_count;
  size_t steps;  // taken by one evaluation
  struct lua_State *lua;
} scope;

void scope_close(scope *s);

typedef struct {
  const char *source;  // NULL if it is just `constant`
  value constant;
  int compiled;           // its place in Lua's registry
  bool uses[MOST_NAMES];  // each of the scope's names
} expression;

// A name means its first match in the scope. `source` must outlive the expression.
kw_status expression_parse(const char *source, scope *s, expression *out);
// Lists and texts are made in `memory`.
kw_status expression_evaluate(const expression *e, scope *s, arena *memory, value *out);
// Appends Lua for template.lua.in, which evaluates it with the watched names as fields of `p`.
kw_status expression_to_lua(const expression *e, const scope *s, text *out);

// The Lua modules that such a template needs beside it.
enum { PYTHON_FILES = 3 };
void python_files(named_text files[PYTHON_FILES]);

#endif
