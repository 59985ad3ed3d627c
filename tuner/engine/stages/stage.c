#include "tuner/engine/stages/stage.h"

#include <math.h>

#include "base/os/system.h"
#include "tuner/engine/pool/blame.h"

// When this many variants disagree with the reference and none agrees, the reference is the
// likelier to be wrong.
enum { ENOUGH_DISAGREEMENTS = 8 };
static const double status_seconds = 0.2;

// More workers than this only wait for the device.
enum { MOST_USEFUL_WORKERS = 12 };
// A worker's memory: its driver's own, and the arrays, the answer and a scratch buffer or two.
static const double cpu_driver_bytes = 0x1p28, gpu_driver_bytes = 0x1p29, copies_of_arrays = 3;

size_t request_workers(const tune_request *request, double bytes, double jobs) {
  const device_info *device = request->settings.device;
  const double each =
      (device->is_cpu ? cpu_driver_bytes : gpu_driver_bytes) + copies_of_arrays * bytes;
  const double suitable = fmin(fmin((double)system_cores(), MOST_USEFUL_WORKERS),
                               floor(tune_memory_bytes(device) / each));
  const double wanted = request->workers ? (double)request->workers : suitable;
  return (size_t)fmax(1, fmin(wanted, jobs > 0 ? jobs : wanted));
}

bool request_may_settle(const tune_request *request) {
  return !request->trials && isinf(request->seconds);
}

stop_request request_wants_stop(const tune_request *request) {
  return request->observer.wants_stop(request->observer.context);
}

void request_report(const tune_request *request, const tune_event *event) {
  request->observer.report(request->observer.context, event);
}

void request_warn(const tune_request *request) {
  request_report(request, &(tune_event){EVENT_WARNING, .warning = error_text()});
}

double stage_now(const stage_context *c) {
  return pool_now(c->pool);
}

double stage_finals_seconds(const stage_context *c) {
  return budget_finals_seconds(&c->budget, c->pool->best_ms, stage_now(c));
}

static tune_status status_of(const stage_context *c, tune_activity activity) {
  const trial_counts counts = trial_log_count(&c->log);
  const double now = stage_now(c), most = (double)c->request->trials;
  const double total = most > 0 && (c->variants < 0 || most < c->variants) ? most : c->variants;
  double left = c->budget.deadline - now;
  if (counts.measured > 0 && total > 0) {
    const double each = (now - c->budget.started) / (double)counts.measured;
    left = fmin(left, (total - (double)counts.tried) * each + stage_finals_seconds(c));
  }
  return (tune_status){activity,
                       counts.tried,
                       counts.failed,
                       total,
                       trial_log_best_ms(&c->log),
                       fmax(left, 0),
                       request_may_settle(c->request)};
}

kw_status stage_step(stage_context *c, tune_activity activity) {
  if (stage_now(c) >= c->status_due) {
    c->status_due = stage_now(c) + status_seconds;
    request_report(c->request,
                   &(tune_event){EVENT_STATUS, c->problem, .status = status_of(c, activity)});
  }
  return pool_step(c->pool);
}

kw_status stage_wait(stage_context *c, const job *jobs, size_t count, tune_activity activity,
                     stop_request enough, bool *finished) {
  kw_status status = KW_OK;
  size_t done = 0;
  while (!status && done < count && request_wants_stop(c->request) < enough) {
    status = stage_step(c, activity);
    while (done < count && jobs[done].done) done++;
  }
  *finished = done == count;
  if (!*finished) pool_abandon(c->pool);
  return status;
}

static kw_status take_trial(void *context, const job_item *item) {
  stage_context *c = context;
  c->log.disagreements += item->result.disagrees;
  TRY(trial_log_record(&c->log, item));
  c->pool->best_ms = trial_log_best_ms(&c->log);
  return KW_OK;
}

void stage_init_trials(stage_context *c, job *j) {
  job_init(j, JOB_TRIAL, c->problem->at.shape, NULL);
  j->on_item = take_trial;
  j->context = c;
}

kw_status stage_check_reference(const stage_context *c, const job *j) {
  if (!trial_log_suspects_reference(&c->log, ENOUGH_DISAGREEMENTS)) return KW_OK;
  for (const job_item *item = j->items; item < j->items + j->count; item++) {
    if (!item->result.disagrees) continue;
    error_set(
        "is the likely culprit: the first %d variants all disagree with it. If it is right, the"
        " tolerance may be too tight. For example, %s: %s",
        ENOUGH_DISAGREEMENTS, item->config, item->result.detail);
    blame_reference(c->problem->template, error_text());
    return KW_TEMPLATE;
  }
  return KW_OK;
}
