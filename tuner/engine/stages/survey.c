#include "tuner/engine/stages/survey.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "generator/variant.h"
#include "tuner/engine/stages/stage.h"

enum { DEFAULT_ITEM = 0, NO_ITEM = JOB_MOST_ITEMS };

// A survey only has to tell a tenth from noise, so its samples are shorter than the finals'.
static const double cpu_batch_ms = 3, gpu_batch_ms = 0.4, rounds = 9;
// The ratio of a variant that works where the default does not.
static const double ratio_over_failure = 16;

// The job at one shape. Configurations that generate the same variant share an item.
typedef struct {
  tune_problem problem;
  job job;
  uint64_t hashes[JOB_MOST_ITEMS];
  size_t item_of[SURVEY_MOST_CONFIGS];
} contest;

static size_t enter(contest *c, const gen_variant *v, arena *memory) {
  size_t item = 0;
  while (item < c->job.count && c->hashes[item] != v->hash) item++;
  if (item < c->job.count) return item;
  c->hashes[item] = v->hash;
  c->job.items[c->job.count++] = (job_item){.config = must_keep(memory, v->config)};
  return item;
}

static void prepare(const pipeline_input *in, const char *shape, const char *const *configs,
                    size_t count, contest *c) {
  gen_template *t = in->problem->template;
  const device_info *device = in->request->settings.device;
  gen_variant v = {0};
  job_init(&c->job, JOB_FINALS, shape, NULL);
  const bool exists = !tune_problem_create(t, in->problem->data, shape, device, &c->problem) &&
                      !gen_variant_default(t, shape, &v);
  if (exists) enter(c, &v, in->memory);
  for (size_t i = 0; i < count; i++) {
    gen_variant_free(&v);
    const bool applies = exists && !gen_variant_create(t, shape, configs[i], &v);
    c->item_of[i] = applies ? enter(c, &v, in->memory) : NO_ITEM;
  }
  gen_variant_free(&v);
  c->job.batch_ms = device->is_cpu ? cpu_batch_ms : gpu_batch_ms;
  c->job.budget_ms = rounds * c->job.batch_ms * (double)c->job.count;
  c->job.done = c->job.count < 2;
}

static kw_status run_jobs(const pipeline_input *in, contest *all, size_t count) {
  double bytes = 0, jobs = 0;
  for (const contest *c = all; c < all + count; c++) {
    if (!c->job.done) bytes = fmax(bytes, tune_argument_bytes(&c->problem.at));
    jobs += !c->job.done;
  }
  if (jobs == 0) return KW_OK;
  pool_assign(in->pool, in->problem->template, in->problem->data,
              request_workers(in->request, bytes, -1));
  for (contest *c = all; c < all + count; c++) {
    if (!c->job.done) pool_submit(in->pool, &c->job);
  }
  kw_status status = KW_OK;
  for (size_t done = 0; !status && pool_now(in->pool) < in->deadline;) {
    while (done < count && all[done].job.done) done++;
    if (done == count || request_wants_stop(in->request)) break;
    status = pool_step(in->pool);
  }
  pool_abandon(in->pool);
  return status;
}

static double ratio_of(const contest *c, size_t item) {
  if (item == NO_ITEM) return NAN;
  if (item == DEFAULT_ITEM) return c->job.done ? 1 : NAN;
  const job_item *own = &c->job.items[item], *standard = &c->job.items[DEFAULT_ITEM];
  if (!own->done || own->result.is_transient) return NAN;
  if (trial_failed(own->result.status)) return 0;
  if (!standard->done || standard->result.is_transient) return NAN;
  if (trial_failed(standard->result.status)) return ratio_over_failure;
  // A gain that lies within the noise is no evidence, and would carry a winner to other shapes.
  const double ratio = standard->result.time.ms / own->result.time.ms;
  const double noise = fmax(standard->result.time.spread, own->result.time.spread);
  return fmin(ratio, fmax(1, ratio / (1 + noise)));
}

static kw_status store_failure(const pipeline_input *in, const contest *c, job_item *item) {
  trial_log log;
  bool is_new;
  kw_status status = trial_log_open(&log, in->request, &c->problem, NULL);
  if (!status) status = trial_log_find(&log, item->config, &item->tag, &is_new);
  if (!status) status = trial_log_record(&log, item);
  trial_log_close(&log);
  error_set("%s fails at %s, and is not served there: %s", item->config, c->job.shape,
            item->result.detail);
  if (!status) request_warn(in->request);
  return status;
}

static kw_status store_failures(const pipeline_input *in, contest *all, size_t count) {
  for (contest *c = all; c < all + count; c++) {
    for (job_item *item = c->job.items; item < c->job.items + c->job.count; item++) {
      if (item->done && trial_wrong_or_crashed(item->result.status) && !item->result.is_transient)
        TRY(store_failure(in, c, item));
    }
  }
  return KW_OK;
}

// The user did not ask for these shapes, so trouble at one of them only ends the survey.
kw_status survey(const pipeline_input *in, const char *const *configs, size_t config_count,
                 survey_point *points, size_t count) {
  contest *all = must_alloc(count, sizeof *all);
  for (size_t i = 0; i < count; i++) prepare(in, points[i].shape, configs, config_count, &all[i]);
  if (run_jobs(in, all, count)) {
    error_set("not all other shapes could be measured: %s", error_text());
    request_warn(in->request);
  }
  const kw_status status = store_failures(in, all, count);
  for (size_t i = 0; i < count; i++) {
    for (size_t j = 0; j < config_count; j++)
      points[i].ratios[j] = ratio_of(&all[i], all[i].item_of[j]);
    gen_problem_free(&all[i].problem.at);
  }
  free(all);
  return status;
}
