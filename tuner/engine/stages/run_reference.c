#include "tuner/engine/stages/run_reference.h"

#include "base/memory.h"
#include "generator/shapes.h"
#include "generator/variant.h"

#include <math.h>

// One run of the reference may take all of a request's time, and at least this long.
static const double least_reference_seconds = 5;

static job *submit(stage_context *c, arena *memory, job_kind kind, const char *shape) {
  job *j = must_alloc_in(memory, 1, sizeof *j);
  job_init(j, kind, shape, NULL);
  pool_submit(c->pool, j);
  return j;
}

// Where the default is the reference and is slow, that one run serves as its trial too.
static kw_status record_slow_default(stage_context *c, const job_output *ran, const char *config) {
  gen_variant standard;
  if (ran->reference.ms <= SLOW_CALL_MS || c->problem->data->timed) return KW_OK;
  TRY(gen_variant_create(c->problem->template, c->problem->at.shape, config, &standard));
  const bool is_reference = standard.hash == ran->reference_variant;
  gen_variant_free(&standard);
  if (!is_reference) return KW_OK;
  job_item trial = {config, .result = {.time.ms = ran->reference.ms,
                                       .build_ms = 1e3 * ran->reference.build_seconds}};
  bool is_new;
  TRY(trial_log_find(&c->log, config, &trial.tag, &is_new));
  return c->log.entries[trial.tag].known ? KW_OK : trial_log_record(&c->log, &trial);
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

  job *reference = submit(c, memory, JOB_REFERENCE, at->shape);
  if (isfinite(c->request->seconds))
    reference->most_seconds = fmax(c->request->seconds, least_reference_seconds);
  // The limits are of use only where the template says how much work a call is.
  const bool needs_limits = (count == 0 || options.remeasure_limits) && !c->request->is_busy &&
                            !c->pool->has_probed_limits && (at->flops > 0 || at->bytes > 0);
  out->limits = needs_limits ? submit(c, memory, JOB_LIMITS, "") : NULL;
  for (size_t i = 1; i < c->pool->size; i++) submit(c, memory, JOB_TRIAL, at->shape);
  if (options.at_tiny_shapes && !c->request->settings.unverified) {
    submit(c, memory, JOB_CHECK, relatives[GEN_ONES]);
    submit(c, memory, JOB_CHECK, relatives[GEN_PRIMES]);
  }
  TRY(stage_wait(c, reference, 1, DOING_REFERENCE, STOP_SOON, &out->finished));
  c->budget.reference = reference->output.reference;
  c->pool->reference_ms = c->budget.reference.ms;
  if (*reference->output.blindness) c->blindness = reference->output.blindness;
  return record_slow_default(c, &reference->output, options.default_config);
}

kw_status store_limits(const stage_context *c, const reference_outcome *outcome) {
  const job_output *out = outcome->limits ? &outcome->limits->output : NULL;
  c->pool->has_probed_limits |= outcome->limits && outcome->limits->done;
  if (!out || out->limits.gbps <= 0) return KW_OK;
  const db_limits limits = {c->log.key.device_id, c->log.key.driver,  NULL,
                            out->limits.gbps,     out->limits.gflops, out->limits.gflops_f64,
                            out->limits.launch_ms};
  return db_put_limits(c->request->database, &limits);
}
