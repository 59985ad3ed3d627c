// Expressions as Lua. What reads no parameter is evaluated here.
// NOLINTBEGIN(misc-no-recursion): MOST_NESTING bounds it.
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "tuner/cli/format.h"
#include "tuner/t1/expression.h"

void value_to_lua(value v, text *out) {
  if (v.kind == VALUE_WHOLE) text_printf(out, v.whole < 0 ? "(%" PRId64 ")" : "%" PRId64, v.whole);
  if (v.kind == VALUE_REAL) {
    const figure f = format_exact(v.real);
    text_printf(out, "(%s%s)", f.text, strpbrk(f.text, ".e") ? "" : ".0");
  }
  if (v.kind == VALUE_TEXT) {
    text_add(out, "\"");
    for (const unsigned char *at = (const unsigned char *)v.text; *at; at++)
      text_printf(out, isprint(*at) && !strchr("\"\\", *at) ? "%c" : "\\%03d", *at);
    text_add(out, "\"");
  }
  if (v.kind != VALUE_LIST) return;
  text_add(out, "{");
  for (size_t i = 0; i < v.count; i++) {
    text_add(out, i ? ", " : "");
    value_to_lua(v.items[i], out);
  }
  text_add(out, "}");
}

static bool reads_parameter(const node *n, const scope *s) {
  bool reads = n->op == OP_NAME && n->slot < s->watched;
  for (const node *child = n->first; child && !reads; child = child->next)
    reads = reads_parameter(child, s);
  return reads;
}

// Each child but the last stands between `before` and `after`.
static kw_status add_children(const node *n, scope *s, arena *memory, const char *before,
                              const char *after, text *out) {
  for (const node *child = n->first; child; child = child->next) {
    text_add(out, child->next ? before : "");
    TRY(expression_to_lua(child, s, memory, out));
    text_add(out, child->next ? after : "");
  }
  return KW_OK;
}

static kw_status add_conditional(const node *n, scope *s, arena *memory, text *out) {
  text_add(out, "(if_true(");
  TRY(expression_to_lua(n->first->next, s, memory, out));
  text_add(out, ") and ");
  TRY(expression_to_lua(n->first, s, memory, out));
  text_add(out, " or ");
  TRY(expression_to_lua(n->first->next->next, s, memory, out));
  text_add(out, ")");
  return KW_OK;
}

kw_status expression_to_lua(const node *n, scope *s, arena *memory, text *out) {
  const bool is_link = n->op >= OP_LESS_OR_EQUAL && n->op <= OP_NOT_IN;
  value folded;
  if (!is_link && !reads_parameter(n, s)) {
    TRY(expression_evaluate(n, s, memory, &folded));
    value_to_lua(folded, out);
    return out->length > 4 * LONGEST_EXPRESSION ? FAIL(KW_TEMPLATE, "it is too large") : KW_OK;
  }
  if (n->op == OP_NAME) text_printf(out, "p[\"%s\"]", n->constant.text);
  if (n->op == OP_NAME) return KW_OK;
  if (n->op == OP_IF) return add_conditional(n, s, memory, out);
  if (n->op == OP_EACH || n->op == OP_RANGE)
    return FAIL(KW_TEMPLATE, "a list made by 'for' or 'range' cannot depend on a parameter");
  static const char *const openings[OP_COUNT] = {
      [OP_LIST] = "{",        [OP_INDEX] = "element(", [OP_OR] = "(",        [OP_AND] = "(",
      [OP_NOT] = "negation(", [OP_NEGATE] = "(- ",     [OP_CHAIN] = "chain("};
  if (openings[n->op]) text_add(out, openings[n->op]);
  if (!openings[n->op])
    text_printf(out, is_link ? "\"%s\", " : "python[\"%s\"](", operation_words[n->op]);
  const char *test = n->op == OP_OR ? "if_true(" : n->op == OP_AND ? "if_false(" : "";
  TRY(add_children(n, s, memory, test, *test ? ") or " : ", ", out));
  text_add(out, is_link ? "" : n->op == OP_LIST ? "}" : ")");
  return KW_OK;
}
// NOLINTEND(misc-no-recursion)
