#include "tuner/engine/stages/choose_winner.h"

// How many times the best trial's time that of the reference may be.
static const double reference_reach = 3;

void enter_finalist(job *finals, const trial_log *log, size_t entry) {
  if (entry == NO_ENTRY || job_find(finals, entry)) return;
  const log_entry *e = &log->entries[entry];
  if (e->known && !log_entry_passed(e)) return;
  job_item *item = &finals->items[finals->count++];
  *item = (job_item){.config = e->config, .tag = entry};
  item->done = item->keeps_trial =
      e->time.ms > SLOW_CALL_MS &&
      (trial_log_is_reference(log, entry) || e->time.ms > FINALIST_REACH * trial_log_best_ms(log));
  if (item->keeps_trial)
    item->result = (item_result){e->status, e->time, .samples = {e->time.ms}, .sample_count = 1};
}

void enter_fastest(job *finals, const trial_log *log, size_t count) {
  const double slowest = FINALIST_REACH * trial_log_best_ms(log);
  for (; count > 0; count--) {
    size_t next = NO_ENTRY;
    for (size_t i = 0; i < log->count; i++) {
      const log_entry *e = &log->entries[i];
      if (!log_entry_passed(e) || e->time.ms > slowest || job_find(finals, i)) continue;
      if (next == NO_ENTRY || e->time.ms < log->entries[next].time.ms) next = i;
    }
    enter_finalist(finals, log, next);
  }
}

void enter_reference(job *finals, const trial_log *log) {
  const double slowest = reference_reach * trial_log_best_ms(log);
  for (size_t i = 0; i < log->count; i++) {
    const log_entry *e = &log->entries[i];
    if (!log_entry_passed(e) || e->time.ms > slowest || !trial_log_is_reference(log, i)) continue;
    enter_finalist(finals, log, i);
    return;
  }
}

// The counts of rounds differ if one kept its trial's time, or a worker died between their results.
static comparison compare(const job_item *a, const job_item *b) {
  const item_result *x = &a->result, *y = &b->result;
  return compare_rounds(x->samples, y->samples,
                        x->sample_count < y->sample_count ? x->sample_count : y->sample_count);
}

static bool has_time(const job_item *item) {
  return item && !trial_failed(item->result.status);
}

const job_item *choose_winner(const job *finals, size_t standard, size_t previous,
                              bool *kept_previous) {
  const job_item *best = NULL, *old = job_find(finals, previous);
  for (const job_item *item = finals->items; item < finals->items + finals->count; item++) {
    if (has_time(item) && (!best || compare(item, best).ratio < 1)) best = item;
  }
  *kept_previous = best && has_time(old) && old != best && !clearly_faster(compare(best, old));
  const job_item *chosen = *kept_previous ? old : best, *usual = job_find(finals, standard);
  if (!chosen || !has_time(usual) || chosen->result.time.ms <= usual->result.time.ms) return chosen;
  *kept_previous = false;
  return best->result.time.ms <= usual->result.time.ms ? best : usual;
}
