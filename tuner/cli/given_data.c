#include "tuner/cli/given_data.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"

kw_status split_assignment(const char *option, const char *value, arena *memory, const char **name,
                           const char **rest) {
  char *copy = must_have(arena_string(memory, value)), *equals = strchr(copy, '=');
  if (!equals || equals == copy || !equals[1])
    return FAIL(KW_INVALID, "%s must be NAME=FILE, but is '%s'", option, value);
  *equals = '\0';
  *name = copy;
  *rest = equals + 1;
  return KW_OK;
}

kw_status given_inputs(const context *c, const invocation *given, gen_template *t, bool needs_all,
                       inputs *in) {
  static const char *const marks[] = {"", "point", "comma", NULL};
  static const char *const answers[] = {"", "yes", "no", NULL};
  const char *shape = option_text(given, "--shape"), *assignment, *name, *rest;
  size_t mark = 0, header = HEADER_UNSAID;
  TRY(option_choice(given, "--header", answers, &header));
  TRY(option_choice(given, "--decimal", marks, &mark));
  const input_rules rules = {shape ? shape : "", c->device.max_buffer_bytes, (header_answer)header,
                             "\0.,"[mark], needs_all};
  TRY(inputs_open(in, t, &rules));
  for (size_t i = 0; (assignment = option_nth(given, "--in", i)); i++) {
    TRY(split_assignment("--in", assignment, &in->memory, &name, &rest));
    TRY(inputs_add(in, name, rest));
  }
  const kw_status status = inputs_read(in, t, &rules);
  for (const input *x = in->all; x < in->all + in->count; x++) {
    for (size_t i = 0; i < ARRAY_WARNINGS; i++) {
      if (*x->array.warnings[i]) fprintf(stderr, "kwhet: warning: %s\n", x->array.warnings[i]);
    }
    if (!x->array.has_named_columns || !x->file.request.may_be_vector) continue;
    fprintf(stderr, "kwhet: warning: all %zu columns go into '%s'; FILE:COLUMN picks one\n",
            x->array.extents[1], x->name);
  }
  if (!status && in->exact_choices) {
    fprintf(stderr,
            "kwhet: warning: the data is converted to a wider type; --shape %s keeps its own\n",
            in->exact_choices);
  }
  return status;
}

kw_status given_user_data(const context *c, const invocation *given, gen_template *t,
                          user_data *data) {
  if (option_nth(given, "--shape", 1)) return FAIL(KW_INVALID, "--in allows only one --shape");
  if (data->verifying || t->data_count)
    return FAIL(KW_INVALID, "--in cannot go with a %s that has data of its own",
                t->data_count ? "template" : "T1 file");
  inputs in = {0};
  kw_status status = given_inputs(c, given, t, false, &in);
  for (size_t i = 0; !status && i < in.problem.arg_count; i++) {
    const input *x = inputs_find(&in, in.problem.args[i].name);
    if (x) status = user_data_add(data, &c->folder, &in.problem.args[i], false, x->array.bytes);
  }
  if (!status) data->shape = must_keep(&data->memory, in.problem.shape);
  inputs_free(&in);
  return status;
}
