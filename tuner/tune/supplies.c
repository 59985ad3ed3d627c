#include "tuner/tune/supplies.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tuner/tune/workspace.h"

kw_status supplies_add(supplies *s, const gen_arg *arg, bool is_answer, const void *bytes) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/data-XXXXXX", workspace_folder());
  const int fd = mkstemp(path);
  FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
  const bool written = file && (arg->bytes == 0 || fwrite(bytes, arg->bytes, 1, file) == 1);
  if (!file || fclose(file) || !written)
    return FAIL(KW_SYSTEM, "cannot write %s: %s; make room, or set TMPDIR", path, strerror(errno));
  message_add_keyed(&s->files, is_answer ? "answer" : "given", arg->name, path);
  // Added, so that the order of the options does not matter.
  *(is_answer || arg->is_supplied ? &s->verifying : &s->timed) +=
      hash_bytes(hash_string(is_answer, arg->name), bytes, arg->bytes);
  s->has_answers |= is_answer;
  return KW_OK;
}

kw_status supplies_from_options(supplies *s, gen_template *t, const device_info *device,
                                const invocation *given, text *shape) {
  if (option_nth(given, "--shape", 1)) return FAIL(KW_INVALID, "--in allows only one --shape");
  if (s->verifying)
    return FAIL(KW_INVALID, "--in cannot go with a T1 file that has data of its own");
  inputs in = {0};
  kw_status status = inputs_read(&in, t, device, given, false);
  for (size_t i = 0; !status && i < in.problem.arg_count; i++) {
    const input *x = inputs_find(&in, in.problem.args[i].name);
    if (x) status = supplies_add(s, &in.problem.args[i], false, x->array.bytes);
  }
  if (!status) {
    message_add(&s->files, "given_shape", in.problem.shape);
    text_add(shape, in.problem.shape);
  }
  inputs_free(&in);
  return status;
}

kw_status supplies_check(const supplies *s, const gen_template *t, const gen_problem *problem) {
  for (const gen_arg *arg = problem->args; arg < problem->args + problem->arg_count; arg++) {
    if (!arg->is_supplied || message_keyed(&s->files, "given", arg->name)) continue;
    return FAIL(KW_INVALID,
                "%s cannot generate '%s': give --in %s=FILE, or the T1 file that it came from",
                t->name, arg->name, arg->name);
  }
  return KW_OK;
}
