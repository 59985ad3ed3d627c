#include "tuner/engine/stages/choose_winner.h"

void enter_finalist(job *finals, const trial_log *log, size_t entry) {
  if (entry == NO_ENTRY || job_find(finals, entry)) return;
  const log_entry *e = &log->entries[entry];
  if (e->known && !log_entry_passed(e)) return;
  finals->items[finals->count++] = (job_item){.config = e->config, .tag = entry};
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

// The counts of rounds differ only if a worker died between two finalists' results.
static comparison compare(const job_item *a, const job_item *b) {
  const item_result *x = &a->result, *y = &b->result;
  return compare_rounds(x->samples, y->samples,
                        x->sample_count < y->sample_count ? x->sample_count : y->sample_count);
}

const job_item *choose_winner(const job *finals, size_t previous, bool *kept_previous) {
  const job_item *best = NULL, *old = job_find(finals, previous);
  for (const job_item *item = finals->items; item < finals->items + finals->count; item++) {
    if (item->result.status == TRIAL_OK && (!best || compare(item, best).ratio < 1)) best = item;
  }
  *kept_previous = best && old && old != best && old->result.status == TRIAL_OK &&
                   !clearly_faster(compare(best, old));
  return *kept_previous ? old : best;
}
