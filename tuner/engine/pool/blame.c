#include "tuner/engine/pool/blame.h"

#include <math.h>
#include <string.h>

// Killing a run means restarting its worker, so it must be both long and far slower than the best.
static const double least_cut_off_seconds = 2, cut_off_factor = 50;
// The least that is allowed for the tuner's own work on the device, such as filling large arrays.
static const double least_own_seconds = 120;
// A reference is written to be plain and not fast, so it gets this many times a variant's limit.
static const double reference_factor = 6;

// The device's limits are only for reports.
static const double limits_run_seconds = 5, limits_other_seconds = 20;
// A watchdog allows about two seconds, and few kernels fault as late as this by themselves.
static const double watchdog_seconds = 1.5;
// How often trouble that may pass is put up with: on one item, and between a job's results.
enum { MOST_ITEM_TROUBLES = 3, MOST_JOB_TROUBLES = 6 };

static bool names_shortage(const char *cause) {
  static const char *const signs[] = {"CL_MEM_OBJECT_ALLOCATION_FAILURE",
                                      "CL_OUT_OF_HOST_MEMORY",
                                      "out of memory",
                                      "bad_alloc",
                                      "Cannot allocate memory",
                                      "No space left on device",
                                      "Disk quota exceeded",
                                      "Too many open files",
                                      "Resource temporarily unavailable"};
  for (size_t i = 0; i < COUNT_OF(signs); i++) {
    if (strstr(cause, signs[i])) return true;
  }
  return false;
}

static bool is_compiling(worker_phase phase) {
  return phase == PHASE_BUILDING || phase == PHASE_STARTING;
}

double blame_time_limit(const worker_settings *settings, const job *j, worker_activity activity,
                        double pace_ms) {
  const bool is_item = activity.item >= 0, is_running = activity.phase == PHASE_RUNNING;
  if (activity.phase == PHASE_WAITING || activity.phase == PHASE_QUEUED) return INFINITY;
  if (j->kind == JOB_LIMITS) return is_running ? limits_run_seconds : limits_other_seconds;
  if (is_compiling(activity.phase) && (is_item || activity.item == BLAME_BATCH))
    return settings->build_limit;
  if (is_running && activity.item == BLAME_REFERENCE)
    return fmin(reference_factor * settings->run_limit,
                j->most_seconds > 0 ? j->most_seconds : INFINITY);
  if (!is_running || !is_item)
    return fmax(least_own_seconds, settings->run_limit + settings->build_limit);
  const double cut_off = fmax(least_cut_off_seconds, cut_off_factor * pace_ms / 1e3);
  return pace_ms > 0 && j->kind == JOB_TRIAL ? fmin(settings->run_limit, cut_off)
                                             : settings->run_limit;
}

void blame_reference(const gen_template *t, const char *what) {
  if (t->reference) {
    error_set("%s: the reference %s", t->reference, what);
  } else {
    error_set("%s%s: the default variant, which serves as the reference, %s", t->files.folder,
              t->files.files[0].name, what);
  }
}

// An item that was killed before the full time limit stays unfinished. It is run again at a small
// shape, to tell a slow variant from an endless loop.
static void blame_for_time(const worker_death *death, double run_limit) {
  job_item *item = death->item;
  const double limit = death->exceeded;
  if (is_compiling(death->activity.phase)) {
    item->build_limit = limit;
    error_set("still compiling after %.3g s; a higher --build-timeout tries it again", limit);
  } else if (item->cut_off > 0) {
    item->run_limit = run_limit;
    error_set("still running after %.3g s, and also at a small shape: a loop is probably endless",
              limit);
  } else if (limit < run_limit) {
    item->cut_off = limit;
    return;
  } else {
    item->run_limit = run_limit;
    error_set(
        "still running after %.3g s; if no loop is endless, a higher --timeout tries it again",
        limit);
  }
  job_item_finish(item, TRIAL_TIMEOUT, error_text());
}

static void blame_for_crash(const worker_death *death) {
  const worker_phase phase = death->activity.phase;
  error_set("%scrashed%s: %s", phase == PHASE_BUILDING ? "the compiler " : "",
            phase == PHASE_STARTING ? " at its first launch" : "", death->cause);
  job_item_finish(death->item, TRIAL_CRASH, error_text());
}

static bool may_pass(const worker_death *death) {
  return death->is_from_outside || names_shortage(death->cause);
}

static bool is_watchdog(const worker_settings *settings, const worker_death *death) {
  return settings->device->may_have_watchdog && death->exceeded == 0 && !may_pass(death) &&
         death->activity.phase == PHASE_RUNNING && death->seconds > watchdog_seconds;
}

static void describe_watchdog(const worker_death *death) {
  error_set("was ended after %.2g s, probably by the watchdog of a GPU that drives a display",
            death->seconds);
}

// True once the item has been tried often enough, and is left out of this run.
static bool gives_up(job_item *item, const char *cause) {
  item->alone = true;
  if (++item->troubles < MOST_ITEM_TROUBLES) return false;
  item->result.is_transient = true;
  error_set("left out of this run, and not stored, after %d tries: %s", item->troubles, cause);
  return true;
}

// A worker may have been damaged by an earlier variant, or starved by the machine, so only the
// second failure counts. A reset of the GPU is not provoked again.
static void blame_item(const worker_settings *settings, const worker_death *death) {
  job_item *item = death->item;
  if (may_pass(death)) {
    if (!gives_up(item, death->cause)) return;
    item->cut_off = 0;
    job_item_finish(item, TRIAL_CRASH, error_text());
  } else if (is_watchdog(settings, death)) {
    item->run_limit = settings->run_limit;
    describe_watchdog(death);
    job_item_finish(item, TRIAL_TIMEOUT, error_text());
  } else if (!item->has_failed_once) {
    item->has_failed_once = item->alone = true;
  } else if (death->exceeded > 0) {
    blame_for_time(death, settings->run_limit);
  } else {
    blame_for_crash(death);
  }
}

// The worker was not on any one variant. If it had run some before, they may have damaged it, and a
// new worker takes over. If not, and it happens again, the fault is the reference's or the
// system's.
static kw_status blame_no_item(const worker_settings *settings, const gen_template *t,
                               const worker_death *death) {
  job *j = death->job;
  const bool is_reference = death->activity.item == BLAME_REFERENCE;
  j->alone |= death->activity.item == BLAME_BATCH;
  if (death->activity.item == BLAME_BATCH) return KW_OK;
  if (may_pass(death)) {
    if (++j->troubles < MOST_JOB_TROUBLES) return KW_OK;
    return FAIL(KW_SYSTEM, "%d workers in a row failed; try fewer --jobs or a smaller shape: %s",
                j->troubles, death->cause);
  }
  if (is_reference && is_watchdog(settings, death)) {
    describe_watchdog(death);
    error_set("%s; tune a smaller shape", error_text());
  } else {
    const bool is_final = j->has_failed_once || (is_reference && death->exceeded > 0);
    j->has_failed_once |= death->is_fresh;
    if (!is_final) return KW_OK;
    if (!is_reference) return FAIL(KW_SYSTEM, "a worker failed: %s", death->cause);
    error_set("failed: %s", death->cause);
  }
  blame_reference(t, error_text());
  return KW_TEMPLATE;
}

kw_status blame_death(const worker_settings *settings, const gen_template *t,
                      const worker_death *death) {
  job *j = death->job;
  TRY(temp_folder_check_room(settings->folder));
  if (j->kind == JOB_LIMITS) {
    j->has_output = !may_pass(death) || ++j->troubles == MOST_ITEM_TROUBLES;
    return KW_OK;
  }
  if (!death->item) return blame_no_item(settings, t, death);
  if (!death->item->done) blame_item(settings, death);
  return KW_OK;
}

result_verdict blame_result(job_item *item) {
  item_result *result = &item->result;
  if (!trial_failed(result->status) || result->is_transient) return RESULT_STANDS;
  if (result->had_company && !item->alone) {
    item->alone = true;
    return RETRY_ALONE;
  }
  if (result->status == TRIAL_WRONG || !names_shortage(result->detail)) return RESULT_STANDS;
  if (!gives_up(item, result->detail)) return RETRY_IN_FRESH_WORKER;
  copy_truncated(result->detail, sizeof result->detail, error_text());
  return RESULT_STANDS;
}
