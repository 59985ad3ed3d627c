#include "tuner/engine/user_data.h"

#include <string.h>

#include "base/memory.h"
#include "base/os/file.h"

// The hashes are added, so that the order of the arguments does not matter.
static void add(user_data *d, const gen_arg *arg, user_array array, const void *bytes) {
  array.argument = must_keep(&d->memory, arg->name);
  d->arrays[d->count++] = array;
  *(array.is_answer || (arg->is_supplied && !array.call) ? &d->verifying : &d->timed) +=
      hash_bytes(hash_string(array.is_answer + 2 * array.call, arg->name), bytes, arg->bytes);
  d->has_answers |= array.is_answer;
  if (array.call > d->last_call) d->last_call = array.call;
}

kw_status user_data_add(user_data *d, const temp_folder *folder, const gen_arg *arg, bool is_answer,
                        const void *bytes) {
  text path = {0};
  TRY(temp_folder_write(folder, bytes, arg->bytes, &path));
  add(d, arg, (user_array){.path = must_keep_text(&d->memory, &path), is_answer}, bytes);
  return KW_OK;
}

kw_status user_data_add_file(user_data *d, const gen_arg *arg, size_t call, const char *path) {
  const long long size = file_inspect(path).size;
  void *bytes;
  if ((size_t)size / arg->type->size != arg->count) {
    return FAIL(KW_INVALID, "%s has %lld bytes, but '%s' takes %zu", path, size, arg->name,
                arg->bytes);
  }
  TRY(file_map(path, arg->bytes, &bytes));
  add(d, arg, (user_array){.path = must_keep(&d->memory, path), .call = call}, bytes);
  file_unmap(bytes, arg->bytes);
  return KW_OK;
}

static const char *find(const user_data *d, const gen_problem *problem, size_t arg, bool is_answer,
                        size_t call) {
  if (strcmp(d->shape ? d->shape : "", problem->shape) != 0) return NULL;
  for (const user_array *a = d->arrays; a < d->arrays + d->count; a++) {
    if (a->is_answer == is_answer && a->call == call &&
        !strcmp(a->argument, problem->args[arg].name))
      return a->path;
  }
  return NULL;
}

const char *user_data_path(const user_data *d, const gen_problem *problem, size_t arg,
                           bool is_answer) {
  return find(d, problem, arg, is_answer, 0);
}

const char *user_data_path_in(const user_data *d, const gen_problem *problem, size_t arg,
                              size_t call) {
  const char *own = find(d, problem, arg, false, call);
  return own ? own : find(d, problem, arg, false, 0);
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
