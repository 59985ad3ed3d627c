// The Python expressions of T1 files, as trees. Their text never reaches an interpreter.
#ifndef KWHET_TUNER_T1_EXPRESSION_H
#define KWHET_TUNER_T1_EXPRESSION_H

#include <stdint.h>

#include "base/arena.h"
#include "base/text.h"

enum { MOST_NAMES = 256, MOST_NESTING = 64, LONGEST_EXPRESSION = 1 << 20, MOST_STEPS = 1 << 20 };

// True and False are whole numbers, as in Python.
typedef enum { VALUE_NONE, VALUE_WHOLE, VALUE_REAL, VALUE_TEXT, VALUE_LIST } value_kind;

typedef struct value {
  value_kind kind;
  union {
    int64_t whole;
    double real;
    const char *text;
    const struct value *items;
  };
  size_t count;  // of a list
} value;

typedef enum {
  OP_CONSTANT,
  OP_NAME,
  OP_LIST,
  OP_EACH,  // [child 0 for `slot` in child 1 if child 2]
  OP_INDEX,
  OP_IF,  // child 0 if child 1 else child 2
  OP_OR,
  OP_AND,
  OP_NOT,
  OP_NEGATE,
  OP_CHAIN,  // child 0, and then comparisons that each have their right side as a child
  // Comparisons:
  OP_LESS_OR_EQUAL,
  OP_GREATER_OR_EQUAL,
  OP_EQUAL,
  OP_UNEQUAL,
  OP_LESS,
  OP_GREATER,
  OP_IN,
  OP_NOT_IN,
  // Arithmetic:
  OP_ADD,
  OP_SUBTRACT,
  OP_FLOOR_DIVIDE,
  OP_MULTIPLY,
  OP_DIVIDE,
  OP_MODULO,
  OP_POWER,
  // Functions:
  OP_MIN,
  OP_MAX,
  OP_ABS,
  OP_INT,
  OP_CEIL,
  OP_FLOOR,
  OP_LEN,
  OP_TO_LIST,
  OP_RANGE,
  OP_COUNT,
} operation;

// As Python spells each comparison, operator and function.
extern const char *const operation_words[OP_COUNT];

typedef struct node {
  operation op;
  value constant;
  size_t slot;  // of a name
  size_t depth;
  struct node *first, *next;  // its children, and its own place among its parent's
} node;

typedef struct {
  const char *names[MOST_NAMES];
  value values[MOST_NAMES + MOST_NESTING];  // VALUE_NONE for a name that has none now
  size_t count;
  size_t watched;  // the first so many names are noted in `reads` when they are first read
  uint64_t seen;
  uint8_t reads[64];
  size_t read_count;
  size_t steps;  // taken by one evaluation
} scope;

// A name gets the slot of its first match in the scope.
kw_status expression_parse(const char *source, const scope *s, arena *memory, node **out);
// Lists are made in `memory`.
kw_status expression_evaluate(const node *n, scope *s, arena *memory, value *out);
// Appends Lua for template.lua.in, in which the watched names are fields of `p`.
kw_status expression_to_lua(const node *n, scope *s, arena *memory, text *out);

// Operations on values; see operators.c.
bool value_is_true(value v);
bool value_is_number(value v);
double value_number(value v);
kw_status value_list(size_t count, arena *memory, value **items, value *out);
kw_status value_compare(operation op, value a, value b, bool *holds);
kw_status value_combine(operation op, value a, value b, arena *memory, value *out);
// `arguments` is a list.
kw_status value_call(operation op, value arguments, arena *memory, value *out);
// As a Lua literal.
void value_to_lua(value v, text *out);

#endif
