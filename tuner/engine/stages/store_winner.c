#include "tuner/engine/stages/store_winner.h"

#include <stdlib.h>

#include "base/memory.h"
#include "generator/variant.h"

static kw_status store_source(const stage_context *c, const db_winner *winner, const gen_variant *v,
                              bool is_unaligned) {
  text shape = {0};
  text_printf(&shape, "%s%s", winner->problem.shape, is_unaligned ? GEN_UNALIGNED : "");
  const hash_name recipe = gen_source_recipe(c->problem->template, text_string(&shape), v->config);
  const db_source source = {recipe.hex, v->source, v->options, v->source_reads, is_unaligned};
  text_free(&shape);
  return v->source_reads ? db_put_source(c->request->database, &winner->problem, &source) : KW_OK;
}

// `programs` becomes 2 if unaligned calls need a program of their own.
static kw_status store_sources(const stage_context *c, const db_winner *winner, size_t *programs) {
  gen_template *t = c->problem->template;
  gen_variant v, unaligned = {0};
  TRY(gen_variant_create(t, winner->problem.shape, winner->config, &v));
  kw_status status = store_source(c, winner, &v, false);
  const bool has_second = v.may_need_alignment &&
                          !gen_variant_unaligned(t, winner->problem.shape, v.config, &unaligned);
  if (!status && has_second) status = store_source(c, winner, &unaligned, true);
  *programs = has_second && unaligned.program_hash != v.program_hash ? 2 : 1;
  gen_variant_free(&unaligned);
  gen_variant_free(&v);
  return status;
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

kw_status store_winner(stage_context *c, const db_winner *winner) {
  const bundle *files = &c->problem->template->files;
  TRY(db_put_winner(c->request->database, winner, files->files,
                    files->kind == BUNDLE_BUILTIN ? 0 : files->count));
  size_t programs;
  TRY(store_sources(c, winner, &programs));
  // Fetching a binary takes two more calls, and saves an application less than one of them.
  if (winner->ms > SLOW_CALL_MS || c->request->settings.unverified) return KW_OK;
  job *jobs = must_alloc(programs, sizeof *jobs);
  for (size_t i = 0; i < programs; i++) {
    job_init(&jobs[i], JOB_BINARY, winner->problem.shape, winner->config);
    jobs[i].is_unaligned = i > 0;
    pool_submit(c->pool, &jobs[i]);
  }
  bool finished;
  kw_status status = stage_wait(c, jobs, programs, DOING_BINARY, STOP_NOW, &finished);
  for (size_t i = 0; i < programs && finished && !status; i++)
    status = store_binary(c, winner, &jobs[i]);
  free(jobs);
  return status;
}
