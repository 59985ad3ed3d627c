#include "tuner/cli/template_data.h"

#include "base/memory.h"
#include "base/os/file.h"
#include "base/os/path.h"

static kw_status read_call(const gen_template *t, const gen_problem *problem, size_t call,
                           user_data *data) {
  const char *name = t->data[call];
  const char *folder = must_format("%s%s", path_is_absolute(name) ? "" : t->files.folder, name);
  if (file_inspect(folder).kind == FILE_ABSENT)
    return FAIL(KW_INVALID, "%s names the data in %s, which is not there", t->name, folder);
  for (const gen_arg *arg = problem->args; arg < problem->args + problem->arg_count; arg++) {
    const char *path = must_format("%s/%s.bin", folder, arg->name);
    if (arg->bytes && arg->role != GEN_OUTPUT && file_inspect(path).kind != FILE_ABSENT)
      TRY(user_data_add_file(data, arg, call, path));
  }
  return KW_OK;
}

kw_status template_data_read(gen_template *t, user_data *data) {
  gen_problem problem;
  if (t->data_count == 0) return KW_OK;
  if (t->data_count > MOST_GIVEN_CALLS)
    return FAIL(KW_TEMPLATE, "`data` of %s may name at most %d folders", t->name, MOST_GIVEN_CALLS);
  TRY(gen_problem_create(t, t->typical_count ? t->typical[0] : "", &problem));
  data->shape = must_keep(&data->memory, problem.shape);
  kw_status status = KW_OK;
  for (size_t call = 0; !status && call < t->data_count; call++)
    status = read_call(t, &problem, call, data);
  gen_problem_free(&problem);
  return status;
}
