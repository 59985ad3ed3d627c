// Plans: creating, refreshing, destroying, enqueueing and asking about them.
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "runtime/arguments.h"
#include "runtime/handle.h"
#include "runtime/log.h"
#include "runtime/record.h"

static void log_selection(const kwhet_plan *plan, const selection *s) {
  log_line("%s %s: %s %s, from %s: %s", plan->kernel, plan->problem.shape, s->origin,
           s->variant.config, s->built_from, text_string(&s->why));
}

static void free_selection(selection *s) {
  launcher_destroy(s->launcher);
  gen_variant_free(&s->variant);
  launcher_destroy(s->unaligned.launcher);
  gen_variant_free(&s->unaligned.variant);
  text_free(&s->unaligned.trouble);
  text_free(&s->why);
  free(s);
}

static kw_status select_variant(kwhet_plan *plan, loaded_kernel *loaded) {
  selection *s = calloc(1, sizeof *s), *old = plan->chosen;
  const kw_status status = s ? plan_choose(plan, loaded, s) : FAIL_MEMORY();
  plan->db_changes = plan->handle->db_changes;
  if (status || !s->launcher) {
    if (s) free_selection(s);
    return status;
  }
  s->older = old;
  plan->chosen = s;
  if (old) launcher_retire(old->launcher);
  if (old) launcher_retire(old->unaligned.launcher);
  log_selection(plan, s);
  return KW_OK;
}

static void join_background(kwhet_plan *plan) {
  const kwhet *k = plan->handle;
  const selection *s = plan->chosen;
  if (plan->wanted) return;
  if (!k->background) {
    plan->tuning = k->background_failure.length ? k->background_failure.data : "off";
  } else if (s->is_final || !s->variant.launch_count) {
    plan->tuning = "done";
  } else {
    plan->wanted = background_want(
        k->background,
        (planned_shape){plan->kernel, plan->problem.dense_shape, s->variant.config, plan->edition});
    plan->tuning = "failed: the handle has too many shapes";
  }
}

// A shape that launches nothing has nothing to tune, so it is not written to KWHET_RECORD. A
// failure to write there does not fail the plan.
static kw_status fill(kwhet_plan *plan, const char *shape) {
  record_file *record = &plan->handle->record;
  loaded_kernel *loaded;
  TRY(handle_kernel(plan->handle, plan->kernel, &loaded));
  TRY(gen_problem_outline(&loaded->template, shape, &plan->problem));
  plan->edition = loaded->template.edition;
  TRY(select_variant(plan, loaded));
  join_background(plan);
  if (record->path.length && plan->chosen->variant.launch_count &&
      record_add(record, plan->kernel, plan->problem.shape))
    log_line("KWHET_RECORD: %s", error_text());
  return KW_OK;
}

kwhet_status kwhet_plan_create(kwhet *k, const char *kernel, const char *shape, kwhet_plan **out) {
  if (out) *out = NULL;
  if (!k || !kernel || !shape || !out) {
    return (kwhet_status)FAIL(KW_INVALID, "kwhet_plan_create: %s is NULL",
                              !k        ? "the handle"
                              : !kernel ? "kernel"
                              : !shape  ? "shape"
                                        : "out");
  }
  kwhet_plan *plan = calloc(1, sizeof *plan + strlen(kernel) + 1);
  if (!plan) return (kwhet_status)FAIL_MEMORY();
  atomic_fetch_add(&k->users, 1);
  plan->handle = k;
  memcpy(plan->kernel, kernel, strlen(kernel) + 1);
  mutex_lock(&k->lock);
  const kw_status status = fill(plan, shape);
  mutex_unlock(&k->lock);
  if (status) log_line("%s %s: %s", kernel, shape, error_text());
  if (status) kwhet_plan_destroy(plan);
  *out = status ? NULL : plan;
  return (kwhet_status)status;
}

// Another edition of the template might take other arguments than the application gives.
static kw_status refresh(kwhet_plan *plan) {
  const kwhet *k = plan->handle;
  loaded_kernel *loaded;
  TRY(handle_kernel(plan->handle, plan->kernel, &loaded));
  if (strcmp(loaded->template.edition.hex, plan->edition.hex) != 0)
    return FAIL(KW_TEMPLATE, "the template of %s has changed, so it needs a new plan",
                plan->kernel);
  if (k->database && plan->db_changes != k->db_changes) TRY(select_variant(plan, loaded));
  join_background(plan);
  return KW_OK;
}

kwhet_status kwhet_plan_refresh(kwhet_plan *plan) {
  if (!plan) return (kwhet_status)FAIL(KW_INVALID, "kwhet_plan_refresh: the plan is NULL");
  mutex_lock(&plan->handle->lock);
  const kw_status status = refresh(plan);
  mutex_unlock(&plan->handle->lock);
  return (kwhet_status)status;
}

void kwhet_plan_destroy(kwhet_plan *plan) {
  if (!plan) return;
  for (selection *s = plan->chosen, *older; s; s = older) {
    older = s->older;
    free_selection(s);
  }
  gen_problem_free(&plan->problem);
  kwhet_close(plan->handle);
  free(plan);
}

static void count_call(const kwhet_plan *plan) {
  wanted_shape *wanted = plan->wanted;
  if (wanted) wanted->uses++;
  if (plan->handle->watchers) plan->handle->watched_calls++;
}

static kw_status enqueue(const kwhet_plan *plan, const launcher_call *call) {
  const gen_problem *problem = &plan->problem;
  const selection *s = plan->chosen;
  count_call(plan);
  if (!call->offsets || !problem->alignment || call->arg_count != problem->arg_count)
    return launcher_enqueue(s->launcher, call);
  const size_t alignment = arguments_alignment(problem, &s->variant, &plan->handle->device);
  const size_t first = arguments_first_unaligned(problem, call->offsets, alignment);
  const bool is_aligned = first == problem->arg_count;
  if (!is_aligned && s->unaligned.trouble.length) {
    return FAIL(KW_UNSUPPORTED,
                "'%s' does not start on a multiple of %zu bytes, and no variant allows that: %s",
                problem->args[first].name, alignment, s->unaligned.trouble.data);
  }
  return launcher_enqueue(
      is_aligned || !s->unaligned.launcher ? s->launcher : s->unaligned.launcher, call);
}

kwhet_status kwhet_enqueue_at(kwhet_plan *plan, cl_command_queue queue, size_t arg_count,
                              const kwhet_arg *args, const size_t *offsets, cl_uint wait_count,
                              const cl_event *wait_list, cl_event *done) {
  // `done` may point into the wait list, so it is written last.
  cl_event event = NULL;
  const launcher_call call = {queue, arg_count, args, wait_count, wait_list, done ? &event : NULL,
                              NULL,  offsets,   false};
  const kw_status status =
      plan ? enqueue(plan, &call) : FAIL(KW_INVALID, "kwhet_enqueue: the plan is NULL");
  if (done) *done = event;
  return (kwhet_status)status;
}

kwhet_status kwhet_enqueue(kwhet_plan *plan, cl_command_queue queue, size_t arg_count,
                           const kwhet_arg *args, cl_uint wait_count, const cl_event *wait_list,
                           cl_event *done) {
  return kwhet_enqueue_at(plan, queue, arg_count, args, NULL, wait_count, wait_list, done);
}

const char *kwhet_plan_info(const kwhet_plan *plan, const char *key) {
  if (!plan || !key) {
    error_set("kwhet_plan_info: %s is NULL", plan ? "key" : "the plan");
    return NULL;
  }
  static const char *const keys[] = {"origin", "why",     "config",     "source",
                                     "shape",  "variant", "built_from", "tuning"};
  const selection *s = plan->chosen;
  const char *without_background = plan->tuning;
  const wanted_shape *wanted = plan->wanted;
  const char *tuning = wanted ? wanted->state : without_background;
  const char *const values[COUNT_OF(keys)] = {
      s->origin,           text_string(&s->why), s->variant.config, s->variant.source,
      plan->problem.shape, s->variant_name.hex,  s->built_from,     tuning};
  for (size_t i = 0; i < COUNT_OF(keys); i++) {
    if (!strcmp(key, keys[i])) return values[i];
  }
  error_set_unknown("key", key, keys, COUNT_OF(keys));
  return NULL;
}
