#include "tuner/engine/stages/store_winner.h"

#include <stdlib.h>

#include "base/memory.h"
#include "generator/variant.h"

static kw_status store_source(const stage_context *c, const db_winner *winner) {
  gen_template *t = c->problem->template;
  const hash_name recipe = gen_source_recipe(t, winner->problem.shape, winner->config);
  gen_variant v;
  TRY(gen_variant_create(t, winner->problem.shape, winner->config, &v));
  const db_source source = {recipe.hex, v.source, v.options, v.source_reads};
  const kw_status status =
      v.source_reads ? db_put_source(c->request->database, &winner->problem, &source) : KW_OK;
  gen_variant_free(&v);
  return status;
}

static kw_status store_binary(stage_context *c, const db_winner *winner, job *j) {
  bool finished;
  job_init(j, JOB_BINARY, winner->problem.shape, winner->config);
  pool_submit(c->pool, j);
  TRY(stage_wait(c, j, 1, DOING_BINARY, STOP_NOW, &finished));
  if (!finished) return KW_OK;
  const hash_name program = hash_to_name(j->output.binary.program_hash);
  const db_binary binary = {c->request->settings.device->target.hex, program.hex,
                            j->output.binary.bytes, j->output.binary.size};
  if (binary.size && j->items[0].result.status == TRIAL_OK)
    return db_put_binary(c->request->database, &winner->problem, &binary);
  error_set("the winner has no binary, and will be built from source: %s",
            j->items[0].result.detail);
  request_warn(c->request);
  return KW_OK;
}

kw_status store_winner(stage_context *c, const db_winner *winner) {
  const bundle *files = &c->problem->template->files;
  TRY(db_put_winner(c->request->database, winner, files->files,
                    files->kind == BUNDLE_BUILTIN ? 0 : files->count));
  TRY(store_source(c, winner));
  // Fetching a binary takes two more calls, and saves an application less than one of them.
  if (winner->ms > SLOW_CALL_MS || c->request->settings.unverified) return KW_OK;
  job *j = must_alloc(1, sizeof *j);
  const kw_status status = store_binary(c, winner, j);
  free(j);
  return status;
}
