#include "tuner/engine/stages/run_reference.h"

#include "base/memory.h"

static job *submit(stage_context *c, arena *memory, job_kind kind, const char *shape) {
  job *j = must_alloc_in(memory, 1, sizeof *j);
  job_init(j, kind, shape, NULL);
  pool_submit(c->pool, j);
  return j;
}

kw_status run_reference(stage_context *c, reference_options options, arena *memory,
                        reference_outcome *out) {
  const gen_problem *at = &c->problem->at;
  const char *relatives[GEN_RELATIVES];
  TRY(gen_shape_relatives(c->problem->template, at->shape, memory, relatives));
  db_limits *stored;
  size_t count;
  const db_filter here = {.device_id = c->log.key.device_id, .driver = c->log.key.driver};
  TRY(db_all_limits(c->request->database, &here, memory, &stored, &count));

  const job *reference = submit(c, memory, JOB_REFERENCE, at->shape);
  // The limits are of use only where the template says how much work a call is.
  const bool needs_limits =
      (count == 0 || options.remeasure_limits) && (at->flops > 0 || at->bytes > 0);
  out->limits = needs_limits ? submit(c, memory, JOB_LIMITS, "") : NULL;
  for (size_t i = 1; i < c->pool->size; i++) submit(c, memory, JOB_TRIAL, at->shape);
  if (options.at_tiny_shapes) {
    submit(c, memory, JOB_CHECK, relatives[GEN_ONES]);
    submit(c, memory, JOB_CHECK, relatives[GEN_PRIMES]);
  }
  TRY(stage_wait(c, reference, 1, DOING_REFERENCE, STOP_SOON, &out->finished));
  out->costs = reference->output.reference;
  return KW_OK;
}

kw_status store_limits(const stage_context *c, const reference_outcome *outcome) {
  const job_output *out = outcome->limits ? &outcome->limits->output : NULL;
  if (!out || out->limits.gbps <= 0) return KW_OK;
  const db_limits limits = {c->log.key.device_id, c->log.key.driver,  NULL,
                            out->limits.gbps,     out->limits.gflops, out->limits.gflops_f64,
                            out->limits.launch_ms};
  return db_put_limits(c->request->database, &limits);
}
