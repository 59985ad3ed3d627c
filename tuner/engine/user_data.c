#include "tuner/engine/user_data.h"

#include <string.h>

#include "base/memory.h"

kw_status user_data_add(user_data *d, const temp_folder *folder, const gen_arg *arg, bool is_answer,
                        const void *bytes) {
  text path = {0};
  TRY(temp_folder_write(folder, bytes, arg->bytes, &path));
  d->arrays[d->count++] =
      (user_array){must_keep(&d->memory, arg->name), must_keep_text(&d->memory, &path), is_answer};
  // The hashes are added, so that the order of the arguments does not matter.
  *(is_answer || arg->is_supplied ? &d->verifying : &d->timed) +=
      hash_bytes(hash_string(is_answer, arg->name), bytes, arg->bytes);
  d->has_answers |= is_answer;
  return KW_OK;
}

const char *user_data_path(const user_data *d, const gen_problem *problem, size_t arg,
                           bool is_answer) {
  if (strcmp(d->shape ? d->shape : "", problem->shape) != 0) return NULL;
  for (const user_array *a = d->arrays; a < d->arrays + d->count; a++) {
    if (a->is_answer == is_answer && !strcmp(a->argument, problem->args[arg].name)) return a->path;
  }
  return NULL;
}

const char *user_data_lacks(const user_data *d, const gen_problem *problem) {
  for (size_t i = 0; i < problem->arg_count; i++) {
    if (problem->args[i].is_supplied && !user_data_path(d, problem, i, false))
      return problem->args[i].name;
  }
  return NULL;
}

kw_status user_data_check(const user_data *d, const gen_template *t, const gen_problem *problem) {
  const char *name = user_data_lacks(d, problem);
  if (!name) return KW_OK;
  return FAIL(KW_INVALID,
              "%s cannot generate '%s': give --in %s=FILE, or the T1 file that it came from",
              t->name, name, name);
}
