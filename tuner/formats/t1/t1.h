// A tuning problem in the field's T1 format. To be tuned, it becomes a template like any other.
#ifndef KWHET_TUNER_FORMATS_T1_T1_H
#define KWHET_TUNER_FORMATS_T1_T1_H

#include <jansson.h>

#include "generator/problem.h"
#include "generator/space.h"
#include "runtime/device.h"
#include "tuner/formats/t1/expression.h"

typedef struct {
  const char *path;
  const char *apart_name;  // its KernelName and its file's, for when another file has the first
  json_t *root, *kernel;   // the second is its KernelSpecification
  scope scope;             // the parameters, which are watched, and then constants
  value lists[SPACE_MOST_PARAMS];
  expression *conditions;
  size_t condition_count;
  space space;  // refers to this problem
  arena memory;
} t1_problem;

bool t1_is_path(const char *kernel);
// Reads the space, in a file of any language. Close `*out` whatever the outcome.
kw_status t1_open(const char *path, t1_problem **out);
void t1_close(t1_problem *p);
// Leaves alone what the file's budget does not state.
kw_status t1_budget(t1_problem *p, double *seconds, uint64_t *trials);

// Fails if a condition cannot be evaluated somewhere. In a very large space, it looks only at a
// part.
kw_status t1_check_conditions(t1_problem *p);

// Loads into a zeroed `t`, which is to be closed whatever the outcome. With `is_apart`, the
// template gets the problem's `apart_name`.
kw_status t1_load_template(t1_problem *p, const device_info *device, bool is_apart,
                           gen_template *t);
// Whether a stored template is this one, or came from an earlier text of the same T1 file.
bool t1_is_same_problem(const bundle *loaded, const named_text *stored, size_t count);

// `bytes` are those of the whole argument, or of what it must hold after a call.
typedef kw_status t1_data_visitor(void *context, const gen_arg *arg, bool is_answer,
                                  const void *bytes);
// Makes the data that the template cannot generate, and the answers that the file gives.
kw_status t1_make_data(t1_problem *p, gen_template *t, t1_data_visitor *visit, void *context);

// For this folder's own files.

// A number, or the text of an expression. A failure names `what`.
kw_status t1_parse(t1_problem *p, const json_t *field, const char *what, expression *out);
// Evaluates it with each parameter as the list of its values, or else as its only one.
kw_status t1_constant(t1_problem *p, const json_t *field, const char *what, value *out);
// Appends it as Lua.
kw_status t1_add_lua(t1_problem *p, const json_t *field, const char *what, text *out);
// Appends the path of a file that the problem names.
void t1_add_path(const t1_problem *p, const char *name, text *out);
// The entry of ReferenceArguments for that argument, or NULL.
const json_t *t1_reference_of(const t1_problem *p, const json_t *argument);
// Appends the template's list of arguments, and that of its launch.
kw_status t1_add_arguments(t1_problem *p, text *args, text *bindings);

#endif
