#include "tuner/tune/job.h"

#include <stdio.h>

void job_item_finish(job_item *item, trial_status status, const char *detail) {
  char cut[sizeof item->detail];
  if (status == TRIAL_SLOW && item->cut_off > 0) {
    snprintf(cut, sizeof cut, "cut off after %.3g s, far behind the best time", item->cut_off);
  } else if (item->cut_off > 0 && item->run_limit == 0) {
    snprintf(cut, sizeof cut,
             "still running after %.3g s, far behind the best time; is a loop endless?",
             item->cut_off);
  } else {
    snprintf(cut, sizeof cut, "%s", detail);
  }
  text clean = {0};
  text_add_printable(&clean, cut);
  snprintf(item->detail, sizeof item->detail, "%s", text_string(&clean));
  text_free(&clean);
  item->status = status;
  item->done = true;
}
