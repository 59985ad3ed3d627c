// Python's operators and functions, except that a whole number has 64 bits and a list holds no
// list.
#include <math.h>
#include <string.h>

#include "tuner/support/system.h"
#include "tuner/t1/expression.h"

bool value_is_number(value v) {
  return v.kind == VALUE_WHOLE || v.kind == VALUE_REAL;
}

double value_number(value v) {
  return v.kind == VALUE_WHOLE ? (double)v.whole : v.real;
}

bool value_is_true(value v) {
  return value_is_number(v) ? value_number(v) != 0 : v.kind == VALUE_TEXT ? *v.text : v.count > 0;
}

static kw_status refuse_operands(operation op) {
  return FAIL(KW_TEMPLATE, "'%s' cannot take these values", operation_words[op]);
}

static kw_status refuse_overflow(void) {
  return FAIL(KW_TEMPLATE, "a number is out of range");
}

kw_status value_list(size_t count, arena *memory, value **items, value *out) {
  if (count > MOST_STEPS) return FAIL(KW_TEMPLATE, "a list has more than %d values", MOST_STEPS);
  *items = must_have(arena_alloc(memory, count, sizeof **items));
  *out = (value){VALUE_LIST, .items = *items, .count = count};
  return KW_OK;
}

// False unless both are numbers, or both texts.
static bool order_of(value a, value b, int *order) {
  if (a.kind == VALUE_WHOLE && b.kind == VALUE_WHOLE) {
    *order = (a.whole > b.whole) - (a.whole < b.whole);
  } else if (value_is_number(a) && value_is_number(b)) {
    *order = (value_number(a) > value_number(b)) - (value_number(a) < value_number(b));
  } else if (a.kind == VALUE_TEXT && b.kind == VALUE_TEXT) {
    *order = strcmp(a.text, b.text);
  } else {
    return false;
  }
  return true;
}

kw_status value_compare(operation op, value a, value b, bool *holds) {
  int order = 1;
  const bool is_search = op == OP_IN || op == OP_NOT_IN;
  if (a.kind == VALUE_LIST || (b.kind == VALUE_LIST) != is_search) return refuse_operands(op);
  for (size_t i = 0; is_search && i < b.count && order != 0; i++) order_of(a, b.items[i], &order);
  if (!is_search && !order_of(a, b, &order) && op != OP_EQUAL && op != OP_UNEQUAL)
    return refuse_operands(op);
  const bool if_less =
      op == OP_LESS || op == OP_LESS_OR_EQUAL || op == OP_UNEQUAL || op == OP_NOT_IN;
  const bool if_more =
      op == OP_GREATER || op == OP_GREATER_OR_EQUAL || op == OP_UNEQUAL || op == OP_NOT_IN;
  *holds = order < 0 ? if_less : order > 0 ? if_more : op <= OP_EQUAL || op == OP_IN;
  return KW_OK;
}

static bool power_overflows(int64_t base, int64_t exponent, int64_t *out) {
  for (*out = 1; exponent > 0; exponent /= 2) {
    if (exponent % 2 && __builtin_mul_overflow(*out, base, out)) return true;
    if (exponent > 1 && __builtin_mul_overflow(base, base, &base)) return true;
  }
  return false;
}

static bool whole_overflows(operation op, int64_t a, int64_t b, int64_t *out) {
  if (op == OP_ADD) return __builtin_add_overflow(a, b, out);
  if (op == OP_SUBTRACT) return __builtin_sub_overflow(a, b, out);
  if (op == OP_MULTIPLY) return __builtin_mul_overflow(a, b, out);
  if (op == OP_POWER) return power_overflows(a, b, out);
  if (a == INT64_MIN && b == -1) return true;
  const bool rounds_up = a % b != 0 && (a < 0) != (b < 0);
  *out = op == OP_MODULO ? a % b + rounds_up * b : a / b - rounds_up;
  return false;
}

static double combine_reals(operation op, double a, double b) {
  if (op == OP_ADD || op == OP_SUBTRACT) return op == OP_ADD ? a + b : a - b;
  if (op == OP_MULTIPLY || op == OP_DIVIDE) return op == OP_MULTIPLY ? a * b : a / b;
  if (op == OP_POWER) return pow(a, b);
  double rest = fmod(a, b);
  if (rest != 0 && (rest < 0) != (b < 0)) rest += b;
  return op == OP_MODULO ? rest : round((a - rest) / b);
}

kw_status value_combine(operation op, value a, value b, arena *memory, value *out) {
  if (op == OP_ADD && a.kind == VALUE_LIST && b.kind == VALUE_LIST) {
    value *items;
    TRY(value_list(a.count + b.count, memory, &items, out));
    memcpy(items, a.items, a.count * sizeof a);
    memcpy(items + a.count, b.items, b.count * sizeof b);
    return KW_OK;
  }
  if (!value_is_number(a) || !value_is_number(b)) return refuse_operands(op);
  if ((op == OP_DIVIDE || op == OP_FLOOR_DIVIDE || op == OP_MODULO) && value_number(b) == 0)
    return FAIL(KW_TEMPLATE, "it divides by zero");
  if (a.kind == VALUE_WHOLE && b.kind == VALUE_WHOLE && op != OP_DIVIDE &&
      (op != OP_POWER || b.whole >= 0)) {
    out->kind = VALUE_WHOLE;
    return whole_overflows(op, a.whole, b.whole, &out->whole) ? refuse_overflow() : KW_OK;
  }
  *out = (value){VALUE_REAL, .real = combine_reals(op, value_number(a), value_number(b))};
  return isfinite(out->real) ? KW_OK : refuse_overflow();
}

static kw_status call_range(value arguments, arena *memory, value *out) {
  int64_t bounds[] = {0, 0, 1};
  if (arguments.count < 1 || arguments.count > 3) return refuse_operands(OP_RANGE);
  for (size_t i = 0; i < arguments.count; i++) {
    if (arguments.items[i].kind != VALUE_WHOLE) return refuse_operands(OP_RANGE);
    bounds[i + (arguments.count == 1)] = arguments.items[i].whole;
  }
  if (bounds[2] == 0) return refuse_operands(OP_RANGE);
  const long double count = ceill(((long double)bounds[1] - bounds[0]) / bounds[2]);
  value *items;
  TRY(value_list((size_t)fminl(fmaxl(count, 0), MOST_STEPS + 1), memory, &items, out));
  for (size_t i = 0; i < out->count; i++)
    items[i] = (value){VALUE_WHOLE, .whole = i ? items[i - 1].whole + bounds[2] : bounds[0]};
  return KW_OK;
}

static kw_status call_extreme(operation op, value list, value *out) {
  if (list.count == 1) list = list.items[0];
  if (list.kind != VALUE_LIST || list.count == 0) return refuse_operands(op);
  *out = list.items[0];
  for (size_t i = 0; i < list.count; i++) {
    int order;
    if (!order_of(list.items[i], *out, &order)) return refuse_operands(op);
    if (op == OP_MIN ? order < 0 : order > 0) *out = list.items[i];
  }
  return KW_OK;
}

kw_status value_call(operation op, value arguments, arena *memory, value *out) {
  if (op == OP_RANGE) return call_range(arguments, memory, out);
  if (op == OP_MIN || op == OP_MAX) return call_extreme(op, arguments, out);
  if (arguments.count != 1) return refuse_operands(op);
  const value v = *out = arguments.items[0];
  if (op == OP_LEN) *out = (value){VALUE_WHOLE, .whole = (int64_t)v.count};
  if (op == OP_LEN || op == OP_TO_LIST) return v.kind == VALUE_LIST ? KW_OK : refuse_operands(op);
  if (!value_is_number(v)) return refuse_operands(op);
  if (op == OP_ABS && value_number(v) < 0)
    return value_combine(OP_SUBTRACT, (value){VALUE_WHOLE, .whole = 0}, v, memory, out);
  if (op == OP_ABS || v.kind == VALUE_WHOLE) return KW_OK;
  if (fabs(v.real) >= 0x1p63) return refuse_overflow();
  const double whole = op == OP_CEIL ? ceil(v.real) : op == OP_FLOOR ? floor(v.real) : v.real;
  *out = (value){VALUE_WHOLE, .whole = (int64_t)whole};
  return KW_OK;
}
