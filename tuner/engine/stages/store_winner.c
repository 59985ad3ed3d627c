#include "tuner/engine/stages/store_winner.h"

#include <stdlib.h>

#include "base/memory.h"
#include "generator/variant.h"
#include "tuner/engine/stages/keep_winner.h"

static kw_status store_source(const stage_context *c, const db_winner *winner, const gen_variant *v,
                              bool is_unaligned) {
  text shape = {0};
  text_printf(&shape, "%s%s", winner->problem.shape, is_unaligned ? GEN_UNALIGNED : "");
  const hash_name recipe = gen_source_recipe(c->problem->template, text_string(&shape), v->config);
  const db_source source = {recipe.hex, v->source, v->options, v->source_reads, is_unaligned};
  text_free(&shape);
  return v->source_reads ? db_put_source(c->request->database, &winner->problem, &source) : KW_OK;
}

// The winner, and what serves its unaligned calls, with a job that fetches the binary of each.
typedef struct {
  gen_variant variants[2];
  size_t variant_count;
  job binaries[2];
  size_t binary_count;
} winner_parts;

static kw_status generate(const stage_context *c, const db_winner *winner, winner_parts *parts) {
  gen_template *t = c->problem->template;
  gen_variant *v = parts->variants;
  TRY(gen_variant_create(t, winner->problem.shape, winner->config, v));
  const bool has_second =
      v->may_need_alignment && !gen_variant_unaligned(t, winner->problem.shape, v->config, v + 1);
  parts->variant_count = has_second ? 2 : 1;
  return KW_OK;
}

// Fetching a binary takes two more calls, and saves an application less than one of them.
static kw_status fetch_binaries(stage_context *c, const db_winner *winner, winner_parts *parts) {
  const gen_variant *v = parts->variants;
  const size_t count = parts->variant_count > 1 && v[1].program_hash != v[0].program_hash ? 2 : 1;
  if (winner->ms > SLOW_CALL_MS || c->request->settings.unverified) return KW_OK;
  for (size_t i = 0; i < count; i++) {
    job_init(&parts->binaries[i], JOB_BINARY, winner->problem.shape, winner->config);
    parts->binaries[i].is_unaligned = i > 0;
    pool_submit(c->pool, &parts->binaries[i]);
  }
  bool finished;
  TRY(stage_wait(c, parts->binaries, count, DOING_BINARY, STOP_NOW, &finished));
  parts->binary_count = finished ? count : 0;
  return KW_OK;
}

static kw_status store_binary(const stage_context *c, const db_winner *winner, const job *j) {
  const hash_name program = hash_to_name(j->output.binary.program_hash);
  const db_binary binary = {c->request->settings.device->target.hex, program.hex,
                            j->output.binary.bytes, j->output.binary.size, j->is_unaligned};
  if (binary.size && j->items[0].result.status == TRIAL_OK)
    return db_put_binary(c->request->database, &winner->problem, &binary);
  error_set("the winner has no binary, and will be built from source: %s",
            j->items[0].result.detail);
  request_warn(c->request);
  return KW_OK;
}

static kw_status store_parts(const stage_context *c, const db_winner *winner,
                             const winner_parts *parts, finals_outcome *finals) {
  const bundle *files = &c->problem->template->files;
  bool gives_way;
  TRY(stored_winner_is_protected(c, finals, &gives_way));
  if (gives_way) finals->unstored = "it was timed while the device was quiet";
  if (gives_way) return KW_OK;
  TRY(db_put_winner(c->request->database, winner, files->files,
                    files->kind == BUNDLE_BUILTIN ? 0 : files->count));
  for (size_t i = 0; i < parts->variant_count; i++)
    TRY(store_source(c, winner, &parts->variants[i], i > 0));
  for (size_t i = 0; i < parts->binary_count; i++)
    TRY(store_binary(c, winner, &parts->binaries[i]));
  return KW_OK;
}

// It is all one transaction, so a running application never sees the winner without its binary.
kw_status store_winner(stage_context *c, const db_winner *winner, finals_outcome *finals) {
  db *database = c->request->database;
  winner_parts *parts = must_alloc(1, sizeof *parts);
  kw_status status = generate(c, winner, parts);
  if (!status && fetch_binaries(c, winner, parts)) request_warn(c->request);
  if (!status) status = db_begin(database);
  if (!status) status = db_end(database, store_parts(c, winner, parts, finals));
  for (size_t i = 0; i < COUNT_OF(parts->variants); i++) gen_variant_free(&parts->variants[i]);
  free(parts);
  return status;
}
