#include "tuner/engine/pool/job.h"

void job_init(job *j, job_kind kind, const char *shape, const char *config) {
  *j = (job){.kind = kind, .shape = shape, .items[0].config = config, .count = config != NULL};
}

void job_item_finish(job_item *item, trial_status status, const char *detail) {
  text whole = {0}, clean = {0};
  if (status == TRIAL_SLOW && item->cut_off > 0) {
    text_printf(&whole, "cut off after %.3g s, far behind the best time", item->cut_off);
  } else if (item->cut_off > 0 && item->run_limit == 0) {
    text_printf(&whole, "still running after %.3g s, far behind the best time; is a loop endless?",
                item->cut_off);
  } else {
    text_add(&whole, detail);
  }
  // Truncate first, so that a UTF-8 character split by the truncation is also cleaned up.
  copy_truncated(item->result.detail, sizeof item->result.detail, text_string(&whole));
  text_add_printable(&clean, item->result.detail);
  copy_truncated(item->result.detail, sizeof item->result.detail, text_string(&clean));
  text_free(&whole);
  text_free(&clean);
  item->result.status = status;
  item->done = true;
}

const job_item *job_find(const job *j, size_t tag) {
  for (const job_item *item = j->items; item < j->items + j->count; item++) {
    if (item->tag == tag) return item;
  }
  return NULL;
}
