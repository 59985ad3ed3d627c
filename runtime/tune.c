// kwhet_tune and kwhet_tune_in_background.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/command.h"
#include "runtime/handle.h"

// The time for a call that sets no limit at all.
static const double usual_seconds = 30;

// The caller's struct may be of an earlier release, and so shorter, or of a later one.
static kw_status read_options(const kwhet_tune_options *given, kwhet_tune_options *out) {
  const size_t first_size = offsetof(kwhet_tune_options, user) + sizeof out->user;
  const size_t size = !given ? 0 : given->size ? given->size : first_size;
  *out = (kwhet_tune_options){0};
  if (size % sizeof(size_t))
    return FAIL(KW_INVALID, "the options' size is %zu, but must be sizeof the struct", size);
  for (size_t at = sizeof *out; at < size; at++) {
    if (((const char *)given)[at])
      return FAIL(KW_UNSUPPORTED, "the options set a field that this release of kwhet lacks");
  }
  if (size) memcpy(out, given, size < sizeof *out ? size : sizeof *out);
  if (out->seconds >= 0) return KW_OK;
  return FAIL(KW_INVALID, "the options' seconds are %g, but must be 0 or more", out->seconds);
}

typedef struct {
  kwhet *handle;
  kwhet_tune_options options;
  tuning_request request;
  tuning_reply last;
  helper_program command;
  size_t calls_before;
  double fraction;
} tuning;

// Mistakes in the kernel and the shape are found here, as they would be for a plan.
static kw_status name_problem(tuning *t, const char *kernel, const char *shape) {
  loaded_kernel *loaded;
  gen_problem problem;
  TRY(handle_kernel(t->handle, kernel, &loaded));
  TRY(gen_problem_outline(&loaded->template, shape, &problem));
  const kw_status status = request_set_problem(&t->request, kernel, problem.dense_shape);
  gen_problem_free(&problem);
  return status;
}

static bool report(tuning *t, const tuning_reply *reply, double fraction, const char *activity) {
  t->fraction = fmax(t->fraction, fraction);
  const kwhet_progress progress = {t->fraction, (size_t)reply->trials, reply->best_ms, activity};
  return t->options.progress && t->options.progress(t->options.user, &progress);
}

static watcher_verdict watch(void *context, const tuning_reply *latest) {
  tuning *t = context;
  if (report(t, latest, latest->fraction, latest->text)) return WATCHER_CANCELS;
  return t->handle->watched_calls == t->calls_before ? WATCHER_GOES_ON : WATCHER_SEES_USE;
}

static kw_status tune(tuning *t, const char *kernel, const char *shape) {
  kwhet *k = t->handle;
  const kwhet_tune_options *options = &t->options;
  t->request.task = TUNING_OF_SHAPE;
  t->request.trials = options->trials;
  t->request.seconds = options->seconds > 0 ? options->seconds
                       : options->trials    ? INFINITY
                                            : usual_seconds;
  mutex_lock(&k->lock);
  kw_status status = name_problem(t, kernel, shape);
  mutex_unlock(&k->lock);
  TRY(status);
  TRY(request_set_place(&t->request, text_string(&k->db_path), &k->device));
  TRY(command_find(&t->command));
  t->calls_before = k->watched_calls;
  k->watchers++;
  status = command_run(&t->command, &t->request, watch, t, &t->last);
  k->watchers--;
  if (!status) report(t, &t->last, 1, "done");
  return status;
}

kwhet_status kwhet_tune(kwhet *k, const char *kernel, const char *shape,
                        const kwhet_tune_options *options) {
  if (!k || !kernel || !shape) {
    return (kwhet_status)FAIL(KW_INVALID, "kwhet_tune: %s is NULL",
                              !k        ? "the handle"
                              : !kernel ? "kernel"
                                        : "shape");
  }
  tuning *t = calloc(1, sizeof *t);
  if (!t) return (kwhet_status)FAIL_MEMORY();
  t->handle = k;
  kw_status status = read_options(options, &t->options);
  if (!status) status = tune(t, kernel, shape);
  helper_program_close(&t->command);
  free(t);
  return (kwhet_status)status;
}

static kw_status tune_in_background(kwhet *k, const kwhet_tune_options *given) {
  kwhet_tune_options options;
  if (!k) return FAIL(KW_INVALID, "kwhet_tune_in_background: the handle is NULL");
  TRY(read_options(given, &options));
  if (options.progress) {
    return FAIL(KW_INVALID,
                "tuning in the background takes no callback; kwhet_plan_info tells how it goes");
  }
  return handle_tune_in_background(
      k, options.seconds > 0 ? options.seconds : USUAL_BACKGROUND_SECONDS, options.trials);
}

kwhet_status kwhet_tune_in_background(kwhet *k, const kwhet_tune_options *options) {
  return (kwhet_status)tune_in_background(k, options);
}
