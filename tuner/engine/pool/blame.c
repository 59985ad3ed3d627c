#include "tuner/engine/pool/blame.h"

#include <math.h>

// Killing a run means restarting its worker, so it must be both long and far slower than the best.
static const double least_cut_off_seconds = 2, cut_off_factor = 50;
// The least that is allowed for the tuner's own work on the device, such as filling large arrays.
static const double least_own_seconds = 120;
// A reference is written to be plain and not fast, so it gets this many times a variant's limit.
static const double reference_factor = 6;

static bool is_compiling(worker_phase phase) {
  return phase == PHASE_BUILDING || phase == PHASE_STARTING;
}

double blame_time_limit(const worker_settings *settings, worker_activity activity, double pace_ms) {
  const bool is_item = activity.item >= 0, is_running = activity.phase == PHASE_RUNNING;
  if (activity.phase == PHASE_WAITING) return INFINITY;
  if (is_compiling(activity.phase) && (is_item || activity.item == BLAME_BATCH))
    return settings->build_limit;
  if (is_running && activity.item == BLAME_REFERENCE) return reference_factor * settings->run_limit;
  if (!is_running || !is_item)
    return fmax(least_own_seconds, settings->run_limit + settings->build_limit);
  const double cut_off = fmax(least_cut_off_seconds, cut_off_factor * pace_ms / 1e3);
  return pace_ms > 0 ? fmin(settings->run_limit, cut_off) : settings->run_limit;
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

// A worker that has run other variants may have been damaged by one, so the item gets a new worker.
static void blame_for_crash(const worker_death *death) {
  if (death->served > 1 && !death->item->suspect) {
    death->item->suspect = true;
    return;
  }
  const worker_phase phase = death->activity.phase;
  error_set("%scrashed%s: %s", phase == PHASE_BUILDING ? "the compiler " : "",
            phase == PHASE_STARTING ? " at its first launch" : "", death->cause);
  job_item_finish(death->item, TRIAL_CRASH, error_text());
}

// The worker was not on any one variant. If it had run some before, they may have damaged it, and a
// new worker takes over. If not, the fault is the reference's or the system's.
static kw_status blame_no_item(const worker_settings *settings, const gen_template *t,
                               const worker_death *death) {
  if (death->job && death->activity.item == BLAME_BATCH) {
    death->job->alone = true;
    return KW_OK;
  }
  if (death->served > (death->job ? death->in_job : 0)) return KW_OK;
  TRY(temp_folder_check_room(settings->folder));
  if (death->activity.item != BLAME_REFERENCE)
    return FAIL(KW_SYSTEM, "a worker failed: %s", death->cause);
  error_set("failed: %s", death->cause);
  blame_reference(t, error_text());
  return KW_TEMPLATE;
}

kw_status blame_death(const worker_settings *settings, const gen_template *t,
                      const worker_death *death) {
  if (!death->item) return blame_no_item(settings, t, death);
  if (death->item->done) return KW_OK;
  if (death->exceeded > 0) {
    blame_for_time(death, settings->run_limit);
  } else {
    blame_for_crash(death);
  }
  return KW_OK;
}
