// Plans: creating, destroying, enqueueing and asking about them.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "runtime/arguments.h"
#include "runtime/handle.h"
#include "runtime/record.h"

static bool logs(void) {
  const char *wanted = getenv("KWHET_LOG");
  return wanted && *wanted;
}

static void log_plan(const char *kernel, const char *shape, const kwhet_plan *plan) {
  if (plan) {
    fprintf(stderr, "kwhet: %s %s: %s %s, from %s: %s\n", kernel, plan->problem.shape, plan->origin,
            plan->variant.config, plan->built_from, text_string(&plan->why));
  } else {
    fprintf(stderr, "kwhet: %s %s: %s\n", kernel, shape, error_text());
  }
}

// A shape that launches nothing has nothing to tune, so it is not written to KWHET_RECORD. A
// failure to write there does not fail the plan.
static kw_status fill(kwhet_plan *plan, const char *kernel, const char *shape) {
  record_file *record = &plan->handle->record;
  loaded_kernel *loaded;
  TRY(handle_kernel(plan->handle, kernel, &loaded));
  TRY(gen_problem_outline(&loaded->template, shape, &plan->problem));
  TRY(plan_choose(plan, loaded));
  if (record->path.length && plan->variant.launch_count &&
      record_add(record, kernel, plan->problem.shape) && logs())
    fprintf(stderr, "kwhet: KWHET_RECORD: %s\n", error_text());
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
  kwhet_plan *plan = calloc(1, sizeof *plan);
  if (!plan) return (kwhet_status)FAIL_MEMORY();
  atomic_fetch_add(&k->users, 1);
  plan->handle = k;
  mutex_lock(&k->lock);
  const kw_status status = fill(plan, kernel, shape);
  mutex_unlock(&k->lock);
  if (status) kwhet_plan_destroy(plan);
  *out = status ? NULL : plan;
  if (logs()) log_plan(kernel, shape, *out);
  return (kwhet_status)status;
}

void kwhet_plan_destroy(kwhet_plan *plan) {
  if (!plan) return;
  launcher_destroy(plan->launcher);
  gen_variant_free(&plan->variant);
  launcher_destroy(plan->unaligned.launcher);
  gen_variant_free(&plan->unaligned.variant);
  text_free(&plan->unaligned.trouble);
  gen_problem_free(&plan->problem);
  text_free(&plan->why);
  kwhet_close(plan->handle);
  free(plan);
}

static kw_status enqueue(const kwhet_plan *plan, const launcher_call *call) {
  const gen_problem *problem = &plan->problem;
  if (!call->offsets || !problem->alignment || call->arg_count != problem->arg_count)
    return launcher_enqueue(plan->launcher, call);
  const size_t alignment = arguments_alignment(problem, &plan->variant, &plan->handle->device);
  const size_t first = arguments_first_unaligned(problem, call->offsets, alignment);
  const bool is_aligned = first == problem->arg_count;
  if (!is_aligned && plan->unaligned.trouble.length) {
    return FAIL(KW_UNSUPPORTED,
                "'%s' does not start on a multiple of %zu bytes, and no variant allows that: %s",
                problem->args[first].name, alignment, plan->unaligned.trouble.data);
  }
  return launcher_enqueue(
      is_aligned || !plan->unaligned.launcher ? plan->launcher : plan->unaligned.launcher, call);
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
  static const char *const keys[] = {"origin", "why",     "config",    "source",
                                     "shape",  "variant", "built_from"};
  const char *const values[COUNT_OF(keys)] = {
      plan->origin,        text_string(&plan->why), plan->variant.config, plan->variant.source,
      plan->problem.shape, plan->variant_name.hex,  plan->built_from};
  for (size_t i = 0; i < COUNT_OF(keys); i++) {
    if (!strcmp(key, keys[i])) return values[i];
  }
  error_set_unknown("key", key, keys, COUNT_OF(keys));
  return NULL;
}
