// The data of a T1 file that is made on the host: from a generator or a file, or as an answer.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/formats/arrays/binary.h"
#include "tuner/formats/json.h"
#include "tuner/formats/t1/t1.h"

static kw_status read_binary(const t1_problem *p, const json_t *entry, size_t count,
                             data_array *a) {
  text path = {0};
  stream in;
  t1_add_path(p, json_text_at(entry, "DataSource"), &path);
  kw_status status = stream_open(&in, text_string(&path), false);
  if (!status) status = raw_read(&in, encoding_of(a->type), a);
  if (!status && a->count != count) {
    status = FAIL(KW_TEMPLATE, "%s holds %zu of %s, but Size is %zu", path.data, a->count,
                  a->type->name, count);
  }
  stream_close(&in);
  text_free(&path);
  return status;
}

// As in C, a fraction is cut off for an integer.
static kw_status store(value v, double scale, data_array *a) {
  if (value_is_number(v)) {
    const double real = value_number(v) * scale;
    const numeric number =
        v.kind == VALUE_WHOLE && scale == 1
            ? numeric_of_signed(v.whole)
            : numeric_of_real(a->type->kind == ELEMENT_FLOAT ? real : trunc(real));
    if (element_store(a->type, number, a->bytes + a->count++ * a->type->size)) return KW_OK;
  }
  return FAIL(KW_TEMPLATE, "a value is not one that %s holds", a->type->name);
}

static kw_status generate(t1_problem *p, const json_t *entry, size_t count, data_array *a) {
  const char *kind = json_text_at(entry, "FillType");
  const bool is_random = !strcmp(kind, "Random");
  const char *field = strcmp(kind, "Generator") ? "FillValue" : "DataSource";
  expression e = {.constant = {VALUE_WHOLE, .whole = is_random}};
  if (json_object_get(entry, field) || *field == 'D')
    TRY(t1_parse(p, json_object_get(entry, field), field, &e));
  for (size_t i = 0; i < p->scope.watched; i++)
    p->scope.values[i] = p->lists[i].count == 1 ? p->lists[i].items[0] : (value){0};
  kw_status status = array_reserve(a, count, field);
  for (size_t i = 0; i < count && !status; i++) {
    arena memory = {0};
    value v;
    p->scope.values[p->scope.count - 1] = (value){VALUE_WHOLE, .whole = (int64_t)i};
    status = expression_evaluate(&e, &p->scope, &memory, &v);
    if (!status)
      status = store(v, is_random ? (double)(hash_bytes(0, &i, sizeof i) >> 11) * 0x1p-53 : 1, a);
    if (status) error_set("at element %zu: %s", i, error_text());
    arena_free(&memory);
  }
  return status;
}

static kw_status make_array(t1_problem *p, const json_t *entry, const gen_arg *arg, bool is_answer,
                            t1_data_visitor *visit, void *context) {
  const char *kind = json_text_at(entry, "FillType");
  const bool is_binary = !strcmp(kind, "BinaryRaw");
  if (is_answer && *kind && !is_binary && strcmp(kind, "Constant") != 0 &&
      strcmp(kind, "Generator") != 0)
    return FAIL(KW_TEMPLATE, "%s: the reference of %s cannot have the FillType '%s'", p->path,
                arg->name, kind);
  data_array a = {.type = arg->type, .most_bytes = arg->bytes + ((size_t)1 << 30)};
  kw_status status =
      (is_binary ? read_binary(p, entry, arg->count, &a) : generate(p, entry, arg->count, &a));
  if (!status) status = visit(context, arg, is_answer, a.bytes);
  free(a.bytes);
  return status ? FAIL(status, "%s: the %s %s: %s", p->path,
                       is_answer ? "reference of" : "argument", arg->name, error_text())
                : KW_OK;
}

static kw_status make_all(t1_problem *p, const gen_problem *problem, t1_data_visitor *visit,
                          void *context) {
  const gen_arg *arg = problem->args;
  json_t *entry;
  size_t i;
  json_array_foreach(json_object_get(p->kernel, "Arguments"), i, entry) {
    if (!strcmp(json_text_at(entry, "MemoryType"), "Local")) continue;
    const json_t *reference = t1_reference_of(p, entry);
    if (arg->is_supplied) TRY(make_array(p, entry, arg, false, visit, context));
    if (reference) TRY(make_array(p, reference, arg, true, visit, context));
    arg++;
  }
  return KW_OK;
}

kw_status t1_make_data(t1_problem *p, gen_template *t, t1_data_visitor *visit, void *context) {
  gen_problem problem;
  const kw_status status = gen_problem_create(t, "", &problem);
  if (status) return FAIL(status, "%s: %s", p->path, error_text());
  const kw_status made = make_all(p, &problem, visit, context);
  gen_problem_free(&problem);
  return made;
}
