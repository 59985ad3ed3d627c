#include "tuner/tune/blame.h"

#include <math.h>

#include "tuner/support/system.h"
#include "tuner/tune/workspace.h"

// Cutting a run off costs a new worker, so it is only for runs that are both long and far behind.
static const double least_cut_off_seconds = 2, cut_off_factor = 50;
// For the tuner's own work on the device, and for the reference, which may be slow by nature.
static const double least_own_seconds = 120;

static bool is_compiling(int phase) {
  return phase == PHASE_BUILDING || phase == PHASE_STARTING;
}

double blame_overrun(const pool *p, const pool_slot *slot) {
  const worker_page *page = slot->process.page;
  const double since = page->since;
  const int phase = page->phase, item = page->item;
  double limit = fmax(least_own_seconds, p->run_limit + p->build_limit);
  if (is_compiling(phase) && (item >= 0 || item == BLAME_BATCH)) limit = p->build_limit;
  if (phase == PHASE_RUNNING && item == BLAME_REFERENCE) limit = 6 * p->run_limit;
  if (phase == PHASE_RUNNING && item >= 0) {
    const double pace_ms = p->best_ms > 0 ? p->best_ms : p->verified_ms;
    const bool paced = slot->job->op == JOB_TRIAL && pace_ms > 0;
    const double cut_off = fmax(least_cut_off_seconds, cut_off_factor * pace_ms / 1e3);
    limit = paced ? fmin(p->run_limit, cut_off) : p->run_limit;
  }
  // The worker sets `since` first, so if that is unchanged the rest belongs to it.
  return phase != PHASE_WAITING && now() > since + limit && page->since == since ? limit : 0;
}

void blame_reference(const gen_template *t, const char *what) {
  if (t->reference) {
    error_set("%s: the reference %s", t->reference, what);
  } else {
    error_set("%s%s: the default variant, which serves as the reference, %s", t->files.folder,
              t->files.files[0].name, what);
  }
}

static void blame_for_time(const pool *p, job_item *item, int phase, double limit) {
  if (is_compiling(phase)) {
    item->build_limit = limit;
    error_set("still compiling after %.3g s; a higher --build-timeout tries it again", limit);
  } else if (item->cut_off > 0) {
    item->run_limit = p->run_limit;
    error_set("still running after %.3g s, and also at a small shape: a loop is probably endless",
              limit);
  } else if (limit < p->run_limit) {
    item->cut_off = limit;
    return;
  } else {
    item->run_limit = p->run_limit;
    error_set(
        "still running after %.3g s; if no loop is endless, a higher --timeout tries it again",
        limit);
  }
  job_item_finish(item, TRIAL_TIMEOUT, error_text());
}

// A worker that has run other variants may have been damaged by one, so the item gets a new one.
static void blame_for_crash(const pool_slot *slot, job_item *item, int phase, const char *cause) {
  if (slot->served > 1 && !item->suspect) {
    item->suspect = true;
    return;
  }
  error_set("%scrashed%s: %s", phase == PHASE_BUILDING ? "the compiler " : "",
            phase == PHASE_STARTING ? " at its first launch" : "", cause);
  job_item_finish(item, TRIAL_CRASH, error_text());
}

// Nothing that a variant did can excuse a worker that has run none.
static kw_status blame_no_item(const pool *p, const pool_slot *slot, int who, const char *cause) {
  if (!slot->job && slot->served) return KW_OK;
  if (slot->job && who == BLAME_BATCH) {
    slot->job->alone = true;
    return KW_OK;
  }
  if (slot->job && slot->served > slot->sent_count) return KW_OK;
  TRY(workspace_check_room());
  if (who != BLAME_REFERENCE) return FAIL(KW_SYSTEM, "a worker failed: %s", cause);
  error_set("failed: %s", cause);
  blame_reference(p->template, error_text());
  return KW_TEMPLATE;
}

kw_status blame_death(const pool *p, pool_slot *slot, double exceeded, job_item **blamed) {
  const int phase = slot->process.page->phase, who = slot->process.page->item;
  text cause = {0};
  process_stop(&slot->process, exceeded > 0 ? NULL : &cause);
  if (exceeded > 0) text_printf(&cause, "it was still busy after %.3g s; see --timeout", exceeded);
  const bool is_item = slot->job && who >= 0 && (size_t)who < slot->sent_count;
  job_item *item = is_item ? &slot->job->items[slot->sent[who]] : NULL;
  kw_status status = KW_OK;
  *blamed = item && !item->done ? item : NULL;
  if (!item) {
    status = blame_no_item(p, slot, who, text_string(&cause));
  } else if (*blamed && exceeded > 0) {
    blame_for_time(p, item, phase, exceeded);
  } else if (*blamed) {
    blame_for_crash(slot, item, phase, text_string(&cause));
  }
  text_free(&cause);
  return status;
}
