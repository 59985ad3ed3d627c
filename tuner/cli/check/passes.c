// Running a pass's cases in workers.
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/file.h"
#include "base/os/signals.h"
#include "base/os/system.h"
#include "tuner/cli/check/check.h"
#include "tuner/cli/results.h"
#include "tuner/formats/json.h"

enum { MOST_CHECKERS = 8, MOST_LOG_BYTES = 64 << 20, ENOUGH_TIMEOUTS = 3, ENOUGH_NOTES = 3 };

static void submit(check_pass *p, job *j, job_kind kind, const check_case *c) {
  job_init(j, kind, c->shape, c->config);
  pool_submit(&p->pool, j);
}

static kw_status await(check_pass *p, const job *j) {
  while (!j->done) {
    if (interrupt_count()) return FAIL(KW_SYSTEM, "interrupted");
    TRY(pool_step(&p->pool));
  }
  return KW_OK;
}

static void add_failure(check_pass *p, const char *kind, const char *detail, const check_case *c) {
  findings_add(p->findings, json_pack("{ss so}", "kind", kind, "message", json_text(detail)),
               cause_of(detail), c);
}

static void note_warning(const void *context, bool is_passing) {
  if (is_passing) fprintf(stderr, "kwhet: warning: %s\n", error_text());
  if (!is_passing)
    json_array_append_new(((const check_pass *)context)->notes, json_text(error_text()));
}

// The last case has the largest shape, at which the data has the best chance to tell.
static kw_status check_reference(check_pass *p, job *j) {
  if (p->count == 0) return KW_OK;
  job_init(j, JOB_REFERENCE, p->cases[p->count - 1].shape, NULL);
  pool_submit(&p->pool, j);
  TRY(await(p, j));
  error_set("At %s, %s.", j->shape, j->output.blindness);
  if (*j->output.blindness) note_warning(p, false);
  return KW_OK;
}

// A reference that misbehaves ends the pass, since there is then nothing to compare with.
kw_status check_on_device(check_pass *p) {
  job *jobs = must_alloc(p->count + 1, sizeof *jobs);
  p->pool.warn = note_warning;
  p->pool.warn_context = p;
  pool_assign(&p->pool, &p->template, &p->data,
              (size_t)fmin((double)system_cores(), MOST_CHECKERS));
  for (size_t i = 0; i < p->count; i++) submit(p, &jobs[i], JOB_CHECK, &p->cases[i]);
  kw_status status = KW_OK;
  for (size_t i = 0; i < p->count && !(status = await(p, &jobs[i])); i++) {
    const item_result *item = &jobs[i].items->result;
    if (item->status) add_failure(p, trial_status_names[item->status], item->detail, &p->cases[i]);
    p->completed++;
  }
  if (!status) status = check_reference(p, &jobs[p->count]);
  if (status == KW_TEMPLATE) add_failure(p, "reference", error_text(), NULL);
  pool_abandon(&p->pool);
  free(jobs);
  return status == KW_TEMPLATE ? KW_OK : status;
}

static void add_note(check_pass *p, const check_case *c, const item_result *item) {
  const char *what = *c->config == '{' ? format_config(c->config) : "the reference";
  // Its compiler cites lines of the generated source, which the user has not seen.
  const char *error = strstr(item->detail, "error: "), *cause = error ? error : item->detail;
  const char *note = must_format("Oclgrind did not get through %s at %s: %.*s", what, c->shape,
                                 (int)strcspn(cause, "\n"), cause);
  json_array_append_new(p->notes, json_text(note));
}

// Oclgrind stops reporting after so many errors, so a worker that has had any is replaced.
static kw_status simulate_case(check_pass *p, job *j, const check_case *c, const char *log_path) {
  submit(p, j, JOB_SIMULATE, c);
  TRY(await(p, j));
  text log = {0};
  (void)file_read(log_path, MOST_LOG_BYTES, &log);
  oclgrind_explain(p, text_string(&log), &j->output, c);
  if (log.length) pool_stop_workers(&p->pool, 0);
  if (log.length) file_remove(log_path);
  if (j->items->result.status && json_array_size(p->notes) < ENOUGH_NOTES)
    add_note(p, c, &j->items->result);
  p->completed += j->items->result.status == TRIAL_OK;
  text_free(&log);
  return KW_OK;
}

kw_status check_under_oclgrind(check_pass *p) {
  const device_info *d = &p->context.device;
  const double local_bytes = fmax((double)d->local_bytes, (double)d->local_array_bytes);
  const char *log = must_format("%s/oclgrind.log", p->context.folder.path.data);
  const char *const words[] = {"oclgrind",
                               "--data-races",
                               "--uninitialized",
                               "--log",
                               log,
                               "--max-wgsize",
                               must_format("%zu", d->max_group),
                               "--local-mem-size",
                               must_format("%.0f", fmin(local_bytes, INT_MAX)),
                               "--constant-mem-size",
                               must_format("%.0f", fmin((double)d->constant_bytes, INT_MAX)),
                               NULL};
  p->pool.settings.wrapper = words;
  p->pool.settings.device_index = 0;
  pool_assign(&p->pool, &p->template, &p->data, 1);
  job *j = must_alloc(1, sizeof *j);
  kw_status status = KW_OK;
  for (size_t i = 0, timeouts = 0; i < p->count && timeouts < ENOUGH_TIMEOUTS && !status; i++) {
    status = simulate_case(p, j, &p->cases[i], log);
    timeouts += j->items->result.status == TRIAL_TIMEOUT;
  }
  if (p->count - p->completed > ENOUGH_NOTES) {
    json_array_append_new(p->notes,
                          json_text(must_format("In all, it did not get through %zu of %zu cases.",
                                                p->count - p->completed, p->count)));
  }
  pool_abandon(&p->pool);
  p->pool.settings.wrapper = NULL;
  free(j);
  return status;
}
