// Clang's expressions, as the tree's.
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/formats/json.h"
#include "tuner/formats/kernels/reader.h"

static void open_typed(reader *r, const char *head, const json_t *node) {
  put(r, head);
  put_type(r, spelling_of(node, "type"));
}

// Puts the children from `first` on, and closes the expression.
// NOLINTNEXTLINE(misc-no-recursion): as deep as READER_MOST_DEPTH
static void close_with(reader *r, const json_t *node, size_t first) {
  for (size_t i = first; i < child_count(node); i++) put_expression(r, child(node, i));
  put(r, ")");
}

static void put_inner(reader *r, const json_t *node) {
  put_expression(r, child(node, 0));
}

// In hexadecimal, Lua reads all 64 bits.
static void put_number(reader *r, const json_t *node, unsigned long long value) {
  open_typed(r, "( integer", node);
  text_printf(r->out, value >> 31 ? "0x%llx ) " : "%llu ) ", value);
}

static void put_integer(reader *r, const json_t *node) {
  const json_t *value = json_object_get(node, "value");
  put_number(r, node,
             json_is_string(value)    ? strtoull(json_string_value(value), NULL, 10)
             : json_is_integer(value) ? (unsigned long long)json_integer_value(value)
                                      : json_is_true(value));
}

// With the fewest digits that are still the same number of that type.
static void put_real(reader *r, const json_t *node) {
  const bool is_single = !strcmp(spelling_of(node, "type"), "float");
  const char *given = json_text_at(node, "value");
  const double value = is_single ? strtof(given, NULL) : strtod(given, NULL);
  char digits[32];
  for (int count = 1; count <= DBL_DECIMAL_DIG; count++) {
    snprintf(digits, sizeof digits, "%.*e", count - 1, value);
    if ((is_single ? strtof(digits, NULL) : strtod(digits, NULL)) == value) break;
  }
  open_typed(r, "( real", node);
  text_printf(r->out, "%s ) ", isfinite(value) ? digits : "infinity");
}

static void put_name(reader *r, const json_t *node) {
  const char *id = json_text_at(json_object_get(node, "referencedDecl"), "id");
  const json_t *constant = json_object_get(r->constants, id);
  if (constant) put_number(r, node, (unsigned long long)json_integer_value(constant));
  if (!constant) text_printf(r->out, "( name %zu ) ", id_number(r, id));
}

static void put_cast(reader *r, const json_t *node) {
  const char *kind = json_text_at(node, "castKind");
  const bool changes_only_bits =
      !strcmp(kind, "BitCast") && !strchr(spelling_of(node, "type"), '*');
  if (!strcmp(kind, "LValueToRValue")) {
    put(r, "( read");
  } else if (!strcmp(kind, "ArrayToPointerDecay")) {
    put(r, "( elements");
  } else {
    open_typed(r, changes_only_bits ? "( bits" : "( cast", node);
  }
  close_with(r, node, 0);
}

static void open_operator(reader *r, const char *head, const json_t *node) {
  put(r, head);
  put_word(r, json_text_at(node, "opcode"));
}

static void put_unary(reader *r, const json_t *node) {
  const char *op = json_text_at(node, "opcode");
  if (!strcmp(op, "++") || !strcmp(op, "--")) {
    open_operator(r, "( step", node);
    put(r, json_is_true(json_object_get(node, "isPostfix")) ? "after" : "before");
  } else if (strlen(op) != 1) {
    put(r, "( unknown an%20extension%20of%20C");
  } else if (*op == '&' || *op == '*') {
    put(r, *op == '&' ? "( address" : "( target");
  } else {
    open_operator(r, "( unary", node);
    put_type(r, spelling_of(node, "type"));
  }
  close_with(r, node, 0);
}

static void put_binary(reader *r, const json_t *node) {
  const bool assigns = !strcmp(json_text_at(node, "opcode"), "=");
  if (assigns) put(r, "( assign");
  if (!assigns) open_operator(r, "( binary", node);
  if (!assigns) put_type(r, spelling_of(node, "type"));
  close_with(r, node, 0);
}

static void put_update(reader *r, const json_t *node) {
  const char *op = json_text_at(node, "opcode");
  text plain = {0};
  text_add_bytes(&plain, op, strcspn(op, "="));
  put(r, "( update");
  put_word(r, text_string(&plain));
  put_type(r, spelling_of(node, "computeResultType"));
  close_with(r, node, 0);
  text_free(&plain);
}

static void put_call(reader *r, const json_t *node) {
  const json_t *callee = child(node, 0);
  while (child(callee, 0)) callee = child(callee, 0);
  put(r, "( call");
  put_word(r, json_text_at(json_object_get(callee, "referencedDecl"), "name"));
  put_type(r, spelling_of(node, "type"));
  close_with(r, node, 1);
}

static void put_member(reader *r, const json_t *node) {
  const bool is_through_pointer = json_is_true(json_object_get(node, "isArrow"));
  put(r, "( member");
  put_word(r, json_text_at(node, "name"));
  if (is_through_pointer) put(r, "( target");
  close_with(r, node, 0);
  if (is_through_pointer) put(r, ")");
}

// The JSON leaves out the selector, which is the expression's last token.
static void put_swizzle(reader *r, const json_t *node) {
  text selector = {0};
  const bool is_through_pointer = strchr(spelling_of(child(node, 0), "type"), '*') != NULL;
  if (add_last_token(r, node, &selector)) {
    put(r, "( swizzle");
    put_word(r, text_string(&selector));
    if (is_through_pointer) put(r, "( target");
    close_with(r, node, 0);
    if (is_through_pointer) put(r, ")");
  } else {
    put_unknown(r, "a vector's selector that a macro pastes together");
  }
  text_free(&selector);
}

// Where a list leaves elements out, the JSON has the filler first, and then those that it gives.
static void put_list(reader *r, const json_t *node) {
  const json_t *filled = json_object_get(node, "array_filler");
  open_typed(r, "( list", node);
  for (size_t i = 1; i < json_array_size(filled); i++) put_expression(r, json_array_get(filled, i));
  close_with(r, node, 0);
}

static void put_size(reader *r, const json_t *node) {
  if (strcmp(json_text_at(node, "name"), "sizeof") != 0) {
    put_unknown(r, json_text_at(node, "name"));
    return;
  }
  put(r, "( size");
  put_type(r, child(node, 0) ? spelling_of(child(node, 0), "type") : spelling_of(node, "argType"));
  put(r, ")");
}

typedef struct {
  const char *kind;
  void (*put)(reader *r, const json_t *node);  // or else these:
  const char *head;
  bool is_typed;
} expression_rule;

static const expression_rule rules[] = {
    {"ImplicitCastExpr", .put = put_cast},
    {"CStyleCastExpr", .put = put_cast},
    {"DeclRefExpr", .put = put_name},
    {"BinaryOperator", .put = put_binary},
    {"CompoundAssignOperator", .put = put_update},
    {"UnaryOperator", .put = put_unary},
    {"IntegerLiteral", .put = put_integer},
    {"CharacterLiteral", .put = put_integer},
    {"CXXBoolLiteralExpr", .put = put_integer},
    {"FloatingLiteral", .put = put_real},
    {"ParenExpr", .put = put_inner},
    {"ConstantExpr", .put = put_inner},
    {"CompoundLiteralExpr", .put = put_inner},
    {"CallExpr", .put = put_call},
    {"MemberExpr", .put = put_member},
    {"ExtVectorElementExpr", .put = put_swizzle},
    {"InitListExpr", .put = put_list},
    {"UnaryExprOrTypeTraitExpr", .put = put_size},
    {"ArraySubscriptExpr", .head = "( index"},
    {"ConditionalOperator", .head = "( choose", .is_typed = true},
    {"AsTypeExpr", .head = "( bits", .is_typed = true},
    {"ImplicitValueInitExpr", .head = "( zero", .is_typed = true},
};

// NOLINTNEXTLINE(misc-no-recursion): as deep as READER_MOST_DEPTH
void put_expression(reader *r, const json_t *node) {
  const expression_rule *rule = rules;
  while (rule < rules + COUNT_OF(rules) && !is_kind(node, rule->kind)) rule++;
  r->depth++;
  if (!*json_text_at(node, "kind")) {
    put(r, "( )");
  } else if (r->depth > READER_MOST_DEPTH) {
    put_unknown(r, "an expression that is nested over 400 deep");
  } else if (rule == rules + COUNT_OF(rules)) {
    put_unknown(r, is_kind(node, "StringLiteral") ? "a string" : json_text_at(node, "kind"));
  } else if (rule->put) {
    rule->put(r, node);
  } else {
    put(r, rule->head);
    if (rule->is_typed) put_type(r, spelling_of(node, "type"));
    close_with(r, node, 0);
  }
  r->depth--;
}
