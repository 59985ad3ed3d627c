#include "tuner/formats/arrays/inputs.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/suggest.h"
#include "tuner/formats/arrays/scalars.h"
#include "tuner/formats/json.h"

input *inputs_find(const inputs *in, const char *name) {
  for (size_t i = 0; i < in->count; i++) {
    if (!strcmp(in->all[i].name, name)) return &in->all[i];
  }
  return NULL;
}

// The entry of that name in the description's list of "args" or of "shape" keys, or NULL.
static json_t *entry_named(const json_t *about, const char *list, const char *name) {
  json_t *entry;
  size_t i;
  json_array_foreach(json_object_get(about, list), i, entry) {
    if (name && !strcmp(json_text_at(entry, "name"), name)) return entry;
  }
  return NULL;
}

// An axis such as a batch, whose size is 1 unless something says otherwise.
static bool is_optional(const inputs *in, const json_t *extent) {
  const json_t *key = entry_named(in->about, "shape", json_string_value(extent));
  return json_integer_value(json_object_get(key, "default")) == 1;
}

// The template says all that there is to say about a sampler.
static bool takes_data(const json_t *arg) {
  return arg && strcmp(json_text_at(arg, "role"), "output") != 0 &&
         strcmp(json_text_at(json_object_get(arg, "element"), "kind"), "sampler") != 0;
}

static kw_status refuse_name(const inputs *in, const char *name) {
  const char *names[GEN_MOST_ARGS];
  size_t count = 0, i;
  json_t *arg;
  json_array_foreach(json_object_get(in->about, "args"), i, arg) {
    if (takes_data(arg)) names[count++] = json_text_at(arg, "name");
  }
  error_set_unknown("input", name, names, count);
  return KW_INVALID;
}

kw_status inputs_open(inputs *in, gen_template *t, const input_rules *rules) {
  return json_describe(t, rules->shape, &in->about);
}

kw_status inputs_add(inputs *in, const char *name, const char *given) {
  input next = {.name = name, .given = given};
  const char *role = json_text_at(entry_named(in->about, "args", next.name), "role");
  if (!*role && entry_named(in->about, "shape", next.name))
    return FAIL(KW_INVALID, "'%s' is part of the shape: give --shape %s=%s", name, name, given);
  if (!takes_data(entry_named(in->about, "args", name))) return refuse_name(in, next.name);
  if (inputs_find(in, next.name)) return FAIL(KW_INVALID, "--in gives '%s' twice", next.name);
  next.is_scalar = !strcmp(role, "scalar");
  APPEND(in->all, in->count, next);
  return KW_OK;
}

static kw_status check_complete(const inputs *in, const gen_template *t) {
  json_t *arg;
  size_t i;
  json_array_foreach(json_object_get(in->about, "args"), i, arg) {
    const char *name = json_text_at(arg, "name"), *role = json_text_at(arg, "role");
    if (!takes_data(arg) || inputs_find(in, name)) continue;
    return FAIL(KW_INVALID, "%s needs --in %s=%s", t->name, name,
                strcmp(role, "scalar") ? "FILE" : "NUMBER");
  }
  return KW_OK;
}

static kw_status read_input(inputs *in, input *x, const input_rules *rules) {
  const json_t *arg = entry_named(in->about, "args", x->name), *extent;
  if (!arg) return refuse_name(in, x->name);
  x->array.most_bytes = rules->most_bytes;
  if (x->is_scalar) return scalar_read(x->name, x->given, &x->array);
  size_t axes = 0, i;
  json_array_foreach(json_object_get(arg, "extents"), i, extent) axes += !is_optional(in, extent);
  x->file.request.may_be_vector = axes <= 1;
  x->file.request.decimal = rules->decimal;
  x->file.request.header = rules->header;
  return data_file_read(&x->file, &x->array);
}

static size_t list_arrays(const inputs *in, gen_array *arrays) {
  size_t count = 0;
  for (const input *x = in->all; x < in->all + in->count; x++) {
    if (x->is_scalar) continue;
    arrays[count++] = (gen_array){x->name, *x->file.type ? x->file.type : NULL, x->array.rank,
                                  x->array.extents, x->file.format == FORMAT_RAW};
  }
  return count;
}

static kw_status check_fit(const inputs *in) {
  for (const gen_arg *arg = in->problem.args; arg < in->problem.args + in->problem.arg_count;
       arg++) {
    const input *x = inputs_find(in, arg->name);
    if (!x || (element_types_agree(x->array.type, arg->type) && x->array.count == arg->count))
      continue;
    return FAIL(KW_BAD_SHAPE, "at %s, '%s' is %zu of %s, but %s was read as %zu of %s",
                in->problem.shape, arg->name, arg->count, arg->type->name, x->given, x->array.count,
                x->array.type->name);
  }
  return KW_OK;
}

// The entries of the stored form `exact` that the problem's shape lacks.
static void note_exact_choices(inputs *in, const char *exact) {
  const char *shape = must_format(",%s,", in->problem.shape);
  text choices = {0};
  for (size_t length; *exact; exact += length + (exact[length] == ',')) {
    length = strcspn(exact, ",");
    if (!strstr(shape, must_format(",%.*s,", (int)length, exact)))
      text_printf(&choices, "%s%.*s", choices.length ? "," : "", (int)length, exact);
  }
  if (choices.length) in->exact_choices = must_keep_text(&in->memory, &choices);
}

// The types come first, so that text can be read straight into them.
static kw_status read_all(inputs *in, gen_template *t, const input_rules *rules, text shapes[3]) {
  gen_array arrays[GEN_MOST_ARGS];
  for (input *x = in->all; x < in->all + in->count; x++) {
    if (!x->is_scalar) TRY(data_file_open(&x->file, x->given));
  }
  TRY(gen_shape_choose(t, rules->shape, arrays, list_arrays(in, arrays), &shapes[0]));
  TRY(json_describe(t, text_string(&shapes[0]), &in->about));
  for (input *x = in->all; x < in->all + in->count; x++) {
    TRY(gen_argument_type(t, text_string(&shapes[0]), x->name, &in->memory, &x->array.type));
    TRY(read_input(in, x, rules));
  }
  TRY(gen_shape_infer(t, rules->shape, arrays, list_arrays(in, arrays), &shapes[1]));
  TRY(gen_problem_create(t, text_string(&shapes[1]), &in->problem));
  if (!gen_shape_infer_keeping_types(t, rules->shape, arrays, list_arrays(in, arrays), &shapes[2]))
    note_exact_choices(in, text_string(&shapes[2]));
  return check_fit(in);
}

kw_status inputs_read(inputs *in, gen_template *t, const input_rules *rules) {
  if (rules->needs_all) TRY(check_complete(in, t));
  text shapes[3] = {0};
  const kw_status status = read_all(in, t, rules, shapes);
  for (size_t i = 0; i < COUNT_OF(shapes); i++) text_free(&shapes[i]);
  return status;
}

void inputs_free(inputs *in) {
  for (input *x = in->all; x < in->all + in->count; x++) {
    data_file_close(&x->file);
    free(x->array.bytes);
  }
  free(in->all);
  gen_problem_free(&in->problem);
  json_decref(in->about);
  arena_free(&in->memory);
  *in = (inputs){0};
}

static bool has_axis(const inputs *in, const json_t *axis) {
  for (const input *x = in->all; x < in->all + in->count; x++) {
    json_t *extents = json_object_get(entry_named(in->about, "args", x->name), "extents"), *extent;
    size_t i;
    json_array_foreach(extents, i, extent) {
      if (x->array.rank >= json_array_size(extents) && json_equal(extent, axis)) return true;
    }
  }
  return false;
}

kw_status inputs_extents(const inputs *in, gen_template *t, size_t arg, data_array *out) {
  json_t *whole = NULL, *size;
  const kw_status status = json_describe(t, in->problem.shape, &whole);
  const char *name = in->problem.args[arg].name;
  const json_t *axes = json_object_get(entry_named(in->about, "args", name), "extents");
  size_t i;
  out->rank = 0;
  json_array_foreach(json_object_get(entry_named(whole, "args", name), "extents"), i, size) {
    const json_t *axis = json_array_get(axes, i);
    const bool is_absent =
        json_integer_value(size) == 1 && is_optional(in, axis) && !has_axis(in, axis);
    if (!is_absent && out->rank < MOST_AXES)
      out->extents[out->rank++] = (size_t)json_integer_value(size);
  }
  json_decref(whole);
  return status;
}
