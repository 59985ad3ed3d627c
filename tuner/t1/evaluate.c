// NOLINTBEGIN(misc-no-recursion): MOST_NESTING bounds it.
#include "tuner/t1/expression.h"

typedef struct {
  scope *scope;
  arena *memory;
} evaluation;

static kw_status evaluate(const evaluation *e, const node *n, value *out);

static value truth(bool holds) {
  return (value){VALUE_WHOLE, .whole = holds};
}

static kw_status read_name(scope *s, const node *n, value *out) {
  *out = s->values[n->slot];
  if (n->slot < s->watched && !(s->seen >> n->slot & 1)) {
    s->seen |= UINT64_C(1) << n->slot;
    s->reads[s->read_count++] = (uint8_t)n->slot;
  }
  return out->kind ? KW_OK : FAIL(KW_TEMPLATE, "'%s' has no one value here", n->constant.text);
}

static kw_status refuse_nested(void) {
  return FAIL(KW_TEMPLATE, "a list cannot hold a list");
}

static kw_status evaluate_children(const evaluation *e, const node *n, value *out) {
  size_t count = 0;
  value *items;
  for (const node *child = n->first; child; child = child->next) count++;
  TRY(value_list(count, e->memory, &items, out));
  for (const node *child = n->first; child; child = child->next, items++) {
    TRY(evaluate(e, child, items));
    if (n->op == OP_LIST && items->kind == VALUE_LIST) return refuse_nested();
  }
  return KW_OK;
}

static kw_status evaluate_each(const evaluation *e, const node *n, value *out) {
  const node *filter = n->first->next->next;
  value from, *items;
  TRY(evaluate(e, n->first->next, &from));
  if (from.kind != VALUE_LIST) return FAIL(KW_TEMPLATE, "'for' needs a list");
  TRY(value_list(from.count, e->memory, &items, out));
  out->count = 0;
  for (size_t i = 0; i < from.count; i++) {
    value wanted = truth(true);
    e->scope->values[n->slot] = from.items[i];
    if (filter) TRY(evaluate(e, filter, &wanted));
    if (!value_is_true(wanted)) continue;
    TRY(evaluate(e, n->first, &items[out->count]));
    if (items[out->count++].kind == VALUE_LIST) return refuse_nested();
  }
  return KW_OK;
}

static kw_status evaluate_chain(const evaluation *e, const node *n, value *out) {
  value left, right;
  bool holds = true;
  TRY(evaluate(e, n->first, &left));
  for (const node *link = n->first->next; link && holds; link = link->next, left = right) {
    TRY(evaluate(e, link->first, &right));
    TRY(value_compare(link->op, left, right, &holds));
  }
  *out = truth(holds);
  return KW_OK;
}

static kw_status take_element(value list, value index, value *out) {
  if (list.kind != VALUE_LIST || index.kind != VALUE_WHOLE)
    return FAIL(KW_TEMPLATE, "only a list takes an index, and only a whole number is one");
  const size_t at = (size_t)index.whole + (index.whole < 0 ? list.count : 0);
  if (at >= list.count) return FAIL(KW_TEMPLATE, "an index is outside its list");
  *out = list.items[at];
  return KW_OK;
}

static kw_status evaluate_operator(const evaluation *e, const node *n, value *out) {
  value second;
  TRY(evaluate(e, n->first, out));
  if (n->op == OP_NOT) *out = truth(!value_is_true(*out));
  if (n->op == OP_NEGATE) return value_combine(OP_SUBTRACT, truth(false), *out, e->memory, out);
  for (const node *next = n->first->next; next; next = next->next) {
    if ((n->op == OP_OR || n->op == OP_AND) && value_is_true(*out) == (n->op == OP_OR)) break;
    TRY(evaluate(e, next, &second));
    if (n->op == OP_INDEX) return take_element(*out, second, out);
    if (n->op >= OP_ADD) return value_combine(n->op, *out, second, e->memory, out);
    *out = second;
  }
  return KW_OK;
}

static kw_status evaluate_node(const evaluation *e, const node *n, value *out) {
  switch (n->op) {
    case OP_CONSTANT:
      *out = n->constant;
      return KW_OK;
    case OP_NAME:
      return read_name(e->scope, n, out);
    case OP_LIST:
      return evaluate_children(e, n, out);
    case OP_EACH:
      return evaluate_each(e, n, out);
    case OP_CHAIN:
      return evaluate_chain(e, n, out);
    case OP_IF:
      TRY(evaluate(e, n->first->next, out));
      return evaluate(e, value_is_true(*out) ? n->first : n->first->next->next, out);
    default:
      if (n->op < OP_MIN) return evaluate_operator(e, n, out);
      TRY(evaluate_children(e, n, out));
      return value_call(n->op, *out, e->memory, out);
  }
}

// Each element of a list counts as a step, which bounds the memory too.
static kw_status evaluate(const evaluation *e, const node *n, value *out) {
  TRY(evaluate_node(e, n, out));
  e->scope->steps += 1 + (out->kind == VALUE_LIST ? out->count : 0);
  if (e->scope->steps <= MOST_STEPS) return KW_OK;
  return FAIL(KW_TEMPLATE, "it takes more than %d steps", MOST_STEPS);
}

kw_status expression_evaluate(const node *n, scope *s, arena *memory, value *out) {
  s->steps = s->read_count = s->seen = 0;
  return evaluate(&(evaluation){s, memory}, n, out);
}
// NOLINTEND(misc-no-recursion)
