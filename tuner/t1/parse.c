// NOLINTBEGIN(misc-no-recursion): MOST_NESTING bounds it.
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "tuner/support/system.h"
#include "tuner/t1/expression.h"

const char *const operation_words[OP_COUNT] = {[OP_OR] = "or",
                                               "and",
                                               "not",
                                               [OP_LESS_OR_EQUAL] = "<=",
                                               ">=",
                                               "==",
                                               "!=",
                                               "<",
                                               ">",
                                               "in",
                                               "not in",
                                               "+",
                                               "-",
                                               "//",
                                               "*",
                                               "/",
                                               "%",
                                               "**",
                                               "min",
                                               "max",
                                               "abs",
                                               "int",
                                               "ceil",
                                               "floor",
                                               "len",
                                               "list",
                                               "range"};

typedef struct {
  const char *at;
  size_t nesting;
  arena *memory;
} parser;

static bool is_name_part(char c) {
  return isalnum((unsigned char)c) || c == '_';
}

// A space in `word` stands for any.
static bool take(parser *p, const char *word) {
  const char *at = p->at += strspn(p->at, " \t\r\n");
  for (; *word; word++) {
    if (*at != *word) return false;
    at += *word == ' ' ? strspn(at, " ") : 1;
  }
  if (is_name_part(word[-1]) && is_name_part(*at)) return false;
  p->at = at;
  return true;
}

static kw_status refuse(const parser *p, const char *expected) {
  if (!*p->at) return FAIL(KW_TEMPLATE, "expected %s at its end", expected);
  return FAIL(KW_TEMPLATE, "expected %s before '%.20s'", expected, p->at);
}

static kw_status expect(parser *p, const char *word) {
  return take(p, word) ? KW_OK : refuse(p, word);
}

static bool take_one_of(parser *p, operation first, operation last, operation *op) {
  for (*op = first; *op <= last; ++*op) {
    if (take(p, operation_words[*op])) return true;
  }
  return false;
}

// Puts a new node in the place of `*n`, which becomes its first child.
static node *wrap(parser *p, operation op, node **n) {
  node *outer = must_have(arena_alloc(p->memory, 1, sizeof *outer));
  *outer = (node){.op = op, .first = *n, .depth = *n ? (*n)->depth + 1 : 0};
  return *n = outer;
}

static kw_status refuse_nesting(void) {
  return FAIL(KW_TEMPLATE, "it is nested more than %d deep", MOST_NESTING);
}

typedef kw_status rule(parser *p, node **out);

// Parses the child after `*last`, or the first if that is NULL, and makes it the last.
static kw_status add_child(parser *p, node *parent, node **last, rule *parse) {
  node *child = NULL;
  if (++p->nesting > MOST_NESTING) return refuse_nesting();
  TRY(parse(p, &child));
  p->nesting--;
  *(*last ? &(*last)->next : &parent->first) = child;
  *last = child;
  if (child->depth >= parent->depth) parent->depth = child->depth + 1;
  return parent->depth > MOST_NESTING ? refuse_nesting() : KW_OK;
}

static kw_status add_operand(parser *p, operation op, node **n, rule *parse) {
  node *last = *n;
  return add_child(p, wrap(p, op, n), &last, parse);
}

static rule parse_conditional, parse_or, parse_unary;

static kw_status parse_number(parser *p, value *out) {
  char *end, *real_end;
  errno = 0;
  *out = (value){VALUE_WHOLE, .whole = strtoll(p->at, &end, strncasecmp(p->at, "0x", 2) ? 10 : 16)};
  const bool overflows = errno != 0;
  const double real = strtod(p->at, &real_end);
  if (real_end > end) *out = (value){VALUE_REAL, .real = real};
  if (real_end == p->at) return refuse(p, "a number");
  if (real_end > end ? !isfinite(real) : overflows) return refuse(p, "a smaller number");
  p->at = real_end;
  return KW_OK;
}

static const char *take_text(parser *p, size_t length) {
  p->at += length;
  return memcpy(must_have(arena_alloc(p->memory, length + 1, 1)), p->at - length, length);
}

static kw_status parse_name(parser *p, node **out) {
  size_t length = 0;
  p->at += strspn(p->at, " \t\r\n");
  while (is_name_part(p->at[length])) length++;
  if (length == 0) return refuse(p, "a value");
  *out = NULL;
  wrap(p, OP_NAME, out)->constant = (value){VALUE_TEXT, .text = take_text(p, length)};
  return KW_OK;
}

// After an opening bracket: values up to the closing one, or a comprehension.
static kw_status parse_items(parser *p, const char *closing, node **out, bool *has_comma) {
  node *list = wrap(p, OP_LIST, out), *last = NULL, *name;
  for (*has_comma = false; !take(p, closing); *has_comma = true) {
    TRY(add_child(p, list, &last, parse_conditional));
    if (!*has_comma && take(p, "for")) {
      list->op = OP_EACH;
      TRY(parse_name(p, &name));
      list->constant = name->constant;
      TRY(expect(p, "in"));
      TRY(add_child(p, list, &last, parse_or));
      if (take(p, "if")) TRY(add_child(p, list, &last, parse_or));
      return expect(p, closing);
    }
    if (!take(p, ",")) return expect(p, closing);
  }
  return KW_OK;
}

static kw_status parse_call(parser *p, operation op, node **out) {
  bool has_comma;
  TRY(parse_items(p, ")", out, &has_comma));
  if ((*out)->op == OP_EACH) wrap(p, op, out);
  (*out)->op = op;
  return KW_OK;
}

static kw_status parse_atom(parser *p, node **out) {
  bool has_comma;
  if (take(p, "[")) return parse_items(p, "]", out, &has_comma);
  if (take(p, "(")) {
    TRY(parse_items(p, ")", out, &has_comma));
    if ((*out)->op == OP_LIST && (*out)->first && !has_comma) *out = (*out)->first;
    return KW_OK;
  }
  parser ahead = *p;
  operation op;
  if (take(&ahead, "math") || take(&ahead, "np")) take(&ahead, ".");
  if (take_one_of(&ahead, OP_MIN, OP_RANGE, &op) && take(&ahead, "(")) {
    *p = ahead;
    return parse_call(p, op, out);
  }
  value *constant = &wrap(p, OP_CONSTANT, out)->constant;
  const char quote[] = {*p->at, '\0'};
  if (take(p, "'") || take(p, "\"")) {
    *constant = (value){VALUE_TEXT, .text = take_text(p, strcspn(p->at, quote))};
    return expect(p, quote);
  }
  if (isdigit((unsigned char)*p->at) || *p->at == '.') return parse_number(p, constant);
  *constant = (value){VALUE_WHOLE, .whole = take(p, "True")};
  return constant->whole || take(p, "False") ? KW_OK : parse_name(p, out);
}

static kw_status parse_power(parser *p, node **out) {
  TRY(parse_atom(p, out));
  while (take(p, "[")) {
    TRY(add_operand(p, OP_INDEX, out, parse_conditional));
    TRY(expect(p, "]"));
  }
  if ((*out)->op == OP_NAME && take(p, "("))
    return FAIL(KW_TEMPLATE, "there is no function '%s'", (*out)->constant.text);
  return take(p, "**") ? add_operand(p, OP_POWER, out, parse_unary) : KW_OK;
}

static kw_status parse_unary(parser *p, node **out) {
  take(p, "+");
  return take(p, "-") ? add_operand(p, OP_NEGATE, out, parse_unary) : parse_power(p, out);
}

static kw_status parse_product(parser *p, node **out) {
  TRY(parse_unary(p, out));
  for (operation op; take_one_of(p, OP_FLOOR_DIVIDE, OP_MODULO, &op);)
    TRY(add_operand(p, op, out, parse_unary));
  return KW_OK;
}

static kw_status parse_sum(parser *p, node **out) {
  TRY(parse_product(p, out));
  for (operation op; take_one_of(p, OP_ADD, OP_SUBTRACT, &op);)
    TRY(add_operand(p, op, out, parse_product));
  return KW_OK;
}

static kw_status parse_link(parser *p, node **out) {
  operation op;
  take_one_of(p, OP_LESS_OR_EQUAL, OP_NOT_IN, &op);
  return add_operand(p, op, out, parse_sum);
}

static kw_status parse_not(parser *p, node **out) {
  if (take(p, "not")) return add_operand(p, OP_NOT, out, parse_not);
  TRY(parse_sum(p, out));
  node *last = *out;
  operation op;
  for (parser ahead = *p; take_one_of(&ahead, OP_LESS_OR_EQUAL, OP_NOT_IN, &op); ahead = *p)
    TRY(add_child(p, last == *out ? wrap(p, OP_CHAIN, out) : *out, &last, parse_link));
  return KW_OK;
}

static kw_status parse_series(parser *p, operation op, rule *parse, node **out) {
  TRY(parse(p, out));
  for (node *last = *out; take(p, operation_words[op]);)
    TRY(add_child(p, last == *out ? wrap(p, op, out) : *out, &last, parse));
  return KW_OK;
}

static kw_status parse_and(parser *p, node **out) {
  return parse_series(p, OP_AND, parse_not, out);
}

static kw_status parse_or(parser *p, node **out) {
  return parse_series(p, OP_OR, parse_and, out);
}

static kw_status parse_conditional(parser *p, node **out) {
  TRY(parse_or(p, out));
  if (!take(p, "if")) return KW_OK;
  node *last = *out;
  TRY(add_child(p, wrap(p, OP_IF, out), &last, parse_or));
  TRY(expect(p, "else"));
  return add_child(p, *out, &last, parse_conditional);
}

// The variables of comprehensions take the slots from MOST_NAMES on, and the innermost counts.
static kw_status bind_names(node *n, const scope *s, const char **variables, size_t count) {
  if (n->op == OP_NAME) {
    for (size_t i = count; i-- > 0;) {
      n->slot = MOST_NAMES + i;
      if (!strcmp(variables[i], n->constant.text)) return KW_OK;
    }
    for (n->slot = 0; n->slot < s->count; n->slot++) {
      if (!strcmp(s->names[n->slot], n->constant.text)) return KW_OK;
    }
    error_set_unknown("name", n->constant.text, s->names, s->count);
    return KW_TEMPLATE;
  }
  if (n->op == OP_EACH && count == MOST_NESTING) return refuse_nesting();
  n->slot = MOST_NAMES + count;
  for (node *child = n->first; child; child = child->next) {
    const bool sees_variable = n->op == OP_EACH && child != n->first->next;
    if (sees_variable) variables[count] = n->constant.text;
    TRY(bind_names(child, s, variables, count + sees_variable));
  }
  return KW_OK;
}

kw_status expression_parse(const char *source, const scope *s, arena *memory, node **out) {
  if (strlen(source) > LONGEST_EXPRESSION) return FAIL(KW_TEMPLATE, "it is longer than 1 MiB");
  parser p = {source, 0, memory};
  const char *variables[MOST_NESTING];
  *out = NULL;
  TRY(parse_conditional(&p, out));
  p.at += strspn(p.at, " \t\r\n");
  return *p.at ? refuse(&p, "an operator") : bind_names(*out, s, variables, 0);
}
// NOLINTEND(misc-no-recursion)
