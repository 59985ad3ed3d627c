// Reading a T1 file: its parameters, conditions, constants and budget.
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash_index.h"
#include "base/memory.h"
#include "base/os/path.h"
#include "base/os/strings.h"
#include "generator/elements.h"
#include "generator/walk.h"
#include "tuner/formats/json.h"
#include "tuner/formats/stream.h"
#include "tuner/formats/t1/t1.h"

enum { MOST_BYTES = 4 << 20, MOST_VALUES = 60000 };

bool t1_is_path(const char *kernel) {
  const size_t length = strlen(kernel);
  return length >= 5 && !strcasecmp(kernel + length - 5, ".json");
}

static kw_status blame(kw_status status, const json_t *field, const char *what) {
  const char *source = json_string_value(field);
  if (!status || !source) return status ? FAIL(status, "%s: %s", what, error_text()) : KW_OK;
  return FAIL(status, "%s, '%.200s': %s", what, source, error_text());
}

static value value_of(const json_t *json) {
  if (json_is_real(json)) return (value){VALUE_REAL, .real = json_real_value(json)};
  if (json_is_string(json)) return (value){VALUE_TEXT, .text = json_string_value(json)};
  const value_kind kind = json_is_integer(json) || json_is_boolean(json) ? VALUE_WHOLE : VALUE_NONE;
  return (value){kind, .whole = json_integer_value(json) + json_is_true(json)};
}

// VALUE_NONE unless it is a plain value, or a list of those.
static value plain_value(t1_problem *p, const json_t *json) {
  if (!json_is_array(json)) return value_of(json);
  value *items = must_alloc_in(&p->memory, json_array_size(json), sizeof *items);
  const value list = {VALUE_LIST, .items = items, .count = json_array_size(json)};
  for (size_t i = 0; i < list.count; i++) {
    items[i] = value_of(json_array_get(json, i));
    if (!items[i].kind) return items[i];
  }
  return list;
}

kw_status t1_parse(t1_problem *p, const json_t *field, const char *what, expression *out) {
  if (json_is_string(field))
    return blame(expression_parse(json_string_value(field), &p->scope, out), field, what);
  *out = (expression){.constant = plain_value(p, field)};
  if (out->constant.kind) return KW_OK;
  return FAIL(KW_TEMPLATE, "%s %s", what,
              field ? "must be a number or an expression" : "is missing");
}

kw_status t1_constant(t1_problem *p, const json_t *field, const char *what, value *out) {
  expression e;
  TRY(t1_parse(p, field, what, &e));
  memcpy(p->scope.values, p->lists, p->scope.watched * sizeof *p->lists);
  if (!expression_evaluate(&e, &p->scope, &p->memory, out) &&
      (out->kind != VALUE_LIST || !p->scope.read_count))
    return KW_OK;
  for (size_t i = 0; i < p->scope.watched; i++)
    p->scope.values[i] = p->lists[i].count == 1 ? p->lists[i].items[0] : (value){0};
  return blame(expression_evaluate(&e, &p->scope, &p->memory, out), field, what);
}

kw_status t1_add_lua(t1_problem *p, const json_t *field, const char *what, text *out) {
  expression e;
  TRY(t1_parse(p, field, what, &e));
  value unused;
  if (!memchr(e.uses, true, p->scope.watched)) TRY(t1_constant(p, field, what, &unused));
  return blame(expression_to_lua(&e, &p->scope, out), field, what);
}

void t1_add_path(const t1_problem *p, const char *name, text *out) {
  const int folder = path_is_absolute(name) ? 0 : (int)(path_name(p->path) - p->path);
  text_printf(out, "%.*s%s", folder, p->path, name);
}

static void add_name(scope *s, const char *name, value v) {
  if (s->count == MOST_NAMES) return;
  s->names[s->count] = name;
  s->values[s->count++] = v;
}

// The generators' index `i` is added last, so that it does not shadow a name from the file.
static void add_constants(t1_problem *p) {
  const char *name;
  json_t *json = json_object_get(p->kernel, "ProblemSize");
  if (json) add_name(&p->scope, "ProblemSize", plain_value(p, json));
  json_object_foreach(json_object_get(p->root, "BenchmarkConfig"), name, json) {
    if (p->scope.count + 1 < MOST_NAMES) add_name(&p->scope, name, plain_value(p, json));
  }
  add_name(&p->scope, "i", (value){0});
}

// Equal numbers, such as 2 and 2.0, have one hash.
static uint64_t hash_value(value v) {
  if (v.kind == VALUE_TEXT) return hash_string(1, v.text);
  const numeric n = v.kind == VALUE_WHOLE ? numeric_of_signed(v.whole) : numeric_of_real(v.real);
  const double real = n.real + 0.0;  // without the sign of a zero
  return hash_bytes(n.magnitude, &real, sizeof real);
}

static kw_status read_values(t1_problem *p, const json_t *entry, size_t index) {
  const char *name = p->scope.names[index];
  value list;
  TRY(t1_constant(p, json_object_get(entry, "Values"), name, &list));
  if (list.kind != VALUE_LIST || list.count == 0 || list.count > MOST_VALUES)
    return FAIL(KW_TEMPLATE, "the Values of %s must be a list of 1 to %d", name, MOST_VALUES);
  value *distinct = must_alloc_in(&p->memory, list.count, sizeof *distinct);
  hash_index seen = {0};
  for (const value *v = list.items; v < list.items + list.count; v++) {
    const uint64_t hash = hash_value(*v);
    if (!index_get(&seen, hash, NULL)) distinct[seen.count] = *v;
    index_put(&seen, hash, 0);
  }
  p->lists[index] = (value){VALUE_LIST, .items = distinct, .count = seen.count};
  index_free(&seen);
  return KW_OK;
}

static kw_status read_parameters(t1_problem *p, const json_t *list) {
  const size_t count = json_array_size(list);
  if (count >= SPACE_MOST_PARAMS)
    return FAIL(KW_TEMPLATE, "it has more than %d parameters", SPACE_MOST_PARAMS - 1);
  for (size_t i = 0; i < count; i++) {
    const char *name = json_text_at(json_array_get(list, i), "Name");
    bool is_fit = text_is_identifier(name);
    for (size_t j = 0; j < i; j++) is_fit &= strcmp(p->scope.names[j], name) != 0;
    if (!is_fit)
      return FAIL(KW_TEMPLATE, "parameter %zu needs a Name of its own that a macro can have",
                  i + 1);
    add_name(&p->scope, name, (value){0});
  }
  p->scope.watched = count;
  add_constants(p);
  for (size_t i = 0; i < count; i++) TRY(read_values(p, json_array_get(list, i), i));
  return KW_OK;
}

static kw_status judge(void *context, size_t branch, size_t constraint, const point *at,
                       space_verdict *verdict) {
  (void)branch;
  t1_problem *p = context;
  for (size_t i = 0; i < p->scope.watched; i++) p->scope.values[i] = p->lists[i].items[at->at[i]];
  arena memory = {0};
  value result;
  const kw_status status =
      expression_evaluate(&p->conditions[constraint], &p->scope, &memory, &result);
  verdict->holds = !status && value_is_true(result);
  verdict->read_count = p->scope.read_count;
  verdict->effort = p->scope.steps;
  memcpy(verdict->reads, p->scope.reads, verdict->read_count);
  arena_free(&memory);
  return status ? FAIL(status, "%s: condition %zu: %s", p->path, constraint + 1, error_text())
                : KW_OK;
}

// The space is only for counting, so its values have no texts.
static kw_status make_space(t1_problem *p) {
  bool is_made = space_start_plain(&p->space, p->scope.watched, p->condition_count, judge, p);
  for (size_t i = 0; is_made && i < p->scope.watched; i++)
    is_made =
        space_set_param(&p->space, i, (space_param){p->scope.names[i], .count = p->lists[i].count});
  return is_made ? KW_OK : FAIL_MEMORY();
}

static const char *name_apart(t1_problem *p) {
  const char *file = path_name(p->path);
  text name = {0};
  text_printf(&name, "%s-", json_text_at(p->kernel, "KernelName"));
  for (size_t i = 0; file[i] && file + i != strrchr(file, '.'); i++)
    text_printf(&name, "%c", isalnum((unsigned char)file[i]) ? file[i] : '_');
  return must_keep_text(&p->memory, &name);
}

static kw_status read_space(t1_problem *p) {
  const json_t *part = json_object_get(p->root, "ConfigurationSpace");
  const json_t *parameters = json_object_get(part, "TuningParameters");
  const json_t *conditions = json_object_get(part, "Conditions");
  if (!json_is_array(parameters))
    return FAIL(KW_TEMPLATE, "it is not a T1 file, which has ConfigurationSpace.TuningParameters");
  if (conditions && !json_is_null(conditions) && !json_is_array(conditions))
    return FAIL(KW_TEMPLATE, "Conditions must be a list");
  p->kernel = json_object_get(p->root, "KernelSpecification");
  p->apart_name = name_apart(p);
  TRY(read_parameters(p, parameters));
  p->condition_count = json_array_size(conditions);
  p->conditions = must_alloc_in(&p->memory, p->condition_count, sizeof(expression));
  for (size_t i = 0; i < p->condition_count; i++) {
    TRY(t1_parse(p, json_object_get(json_array_get(conditions, i), "Expression"),
                 "a condition's Expression", &p->conditions[i]));
  }
  return make_space(p);
}

kw_status t1_open(const char *path, t1_problem **out) {
  t1_problem *p = *out = must_alloc(1, sizeof *p);
  text content = {0};
  json_error_t error;
  p->path = path;
  const kw_status unread = text_file_read(path, MOST_BYTES, &content);
  if (!unread) p->root = json_loads(content.data, 0, &error);
  text_free(&content);
  if (unread) return KW_UNKNOWN_KERNEL;
  if (!p->root) return FAIL(KW_TEMPLATE, "%s:%d: %s", path, error.line, error.text);
  const kw_status status = read_space(p);
  return status ? FAIL(status, "%s: %s", path, error_text()) : KW_OK;
}

void t1_close(t1_problem *p) {
  if (!p) return;
  space_free(&p->space);
  scope_close(&p->scope);
  json_decref(p->root);
  arena_free(&p->memory);
  free(p);
}

kw_status t1_check_conditions(t1_problem *p) {
  double count;
  return space_count(&p->space, SPACE_EFFORT / 4, &count);
}

kw_status t1_budget(t1_problem *p, double *seconds, uint64_t *trials) {
  const json_t *budget = json_object_get(p->root, "Budget");
  for (size_t i = 0; i < (json_is_object(budget) ? 1 : json_array_size(budget)); i++) {
    const json_t *entry = json_is_object(budget) ? budget : json_array_get(budget, i);
    const char *type = json_text_at(entry, "Type");
    double amount = json_number_at(entry, "BudgetValue"), size = 1;
    const bool is_time = !strcmp(type, "TuningDuration");
    const bool is_share = !strcmp(type, "ConfigurationFraction");
    if (amount <= 0 || !(is_time || is_share || !strcmp(type, "ConfigurationCount"))) {
      return FAIL(KW_TEMPLATE,
                  "%s: a Budget needs a BudgetValue above 0, and the Type TuningDuration,"
                  " ConfigurationCount or ConfigurationFraction",
                  p->path);
    }
    if (is_time) *seconds = fmin(*seconds, amount);
    if (is_share) TRY(space_count(&p->space, 5 * SPACE_EFFORT, &size));
    amount = fmin(ceil(amount * (size < 0 ? space_branch_size(&p->space, 0) : size)), UINT32_MAX);
    if (!is_time && (*trials == 0 || amount < (double)*trials)) *trials = (uint64_t)amount;
  }
  return KW_OK;
}
