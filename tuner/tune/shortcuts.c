// Storing what lets an application start quickly: the winner's source and its binary. They only
// save time, so a driver that gives no binary does not fail the tuning.
#include <stdio.h>
#include <stdlib.h>

#include "generator/variant.h"
#include "tuner/support/system.h"
#include "tuner/tune/progress.h"
#include "tuner/tune/tuning.h"

static kw_status store_source(tuning *t, const char *config) {
  const hash_name recipe = gen_source_recipe(t->template, t->problem->shape, config);
  gen_variant v;
  TRY(gen_variant_create(t->template, t->problem->shape, config, &v));
  const db_source source = {recipe.hex, v.source, v.options, v.source_reads};
  const kw_status status =
      v.source_reads ? db_put_source(t->database, &t->ledger.key, &source) : KW_OK;
  gen_variant_free(&v);
  return status;
}

static kw_status store_binary(tuning *t, const job *j) {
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

kw_status tuning_store_shortcuts(tuning *t) {
  TRY(store_source(t, t->ledger.entries[t->winner].config));
  job *j = must_alloc(1, sizeof *j);
  *j = (job){.op = JOB_BINARY, .shape = t->problem->shape, .count = 1};
  j->items[0].config = t->ledger.entries[t->winner].config;
  pool_submit(t->pool, j);
  bool finished;
  kw_status status = tuning_wait(t, j, 1, 2, "fetching the winner's binary", &finished);
  if (!status && finished) status = store_binary(t, j);
  text_free(&j->summary.bytes);
  free(j);
  return status;
}
