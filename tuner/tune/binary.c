// Storing a winner's binary. It only saves time, so a failure to get one is no failure of the tuning.
#include <stdio.h>
#include <stdlib.h>

#include "tuner/support/system.h"
#include "tuner/tune/progress.h"
#include "tuner/tune/tuning.h"

static kw_status store(tuning *t, const job *j) {
  db_binary binary = {.target = t->pool->device->target.hex,
                      .program = message_text(&j->summary, "program")};
  unsigned char *bytes = message_bytes(&j->summary, "binary", &binary.size);
  binary.bytes = bytes;
  const bool fetched = bytes && binary.size && j->items[0].status == TRIAL_OK;
  const kw_status status = fetched ? db_put_binary(t->database, &t->ledger.key, &binary) : KW_OK;
  free(bytes);
  if (!fetched) {
    progress_clear();
    fprintf(stderr, "kwhet: warning: the winner has no binary, and will be built from source: %s\n",
            j->items[0].detail);
  }
  return status;
}

kw_status tuning_store_binary(tuning *t) {
  job *j = must_alloc(1, sizeof *j);
  *j = (job){.op = JOB_BINARY, .shape = t->problem->shape, .count = 1};
  j->items[0].config = t->ledger.entries[t->winner].config;
  pool_submit(t->pool, j);
  bool finished;
  kw_status status = tuning_wait(t, j, 1, 2, "fetching the winner's binary", &finished);
  if (!status && finished) status = store(t, j);
  text_free(&j->summary.bytes);
  free(j);
  return status;
}
