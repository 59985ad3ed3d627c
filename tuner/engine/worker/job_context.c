#include "tuner/engine/worker/job_context.h"

#include <string.h>

#include "tuner/engine/worker/reference.h"
#include "tuner/engine/worker/verify.h"

void job_drop_fixtures(const job_context *c) {
  fixture_free(&c->fixtures->tuned);
  fixture_free(&c->fixtures->one_higher);
  fixture_free(&c->fixtures->given);
}

fixture *job_fixture(const job_context *c) {
  fixture **tuned = &c->fixtures->tuned;
  if (*tuned && !strcmp((*tuned)->problem.shape, c->job->shape)) return *tuned;
  job_drop_fixtures(c);
  must(fixture_create(c->worker, c->job->shape, c->job->seed, DATA_ORDINARY, tuned));
  return *tuned;
}

fixture *job_answered_fixture(const job_context *c) {
  fixture *f = job_fixture(c);
  must(reference_provide(f, TUNED_LABEL));
  return f;
}

fixture *job_given_fixture(const job_context *c) {
  fixture **given = &c->fixtures->given;
  job_answered_fixture(c);
  if (!*given) must(fixture_create(c->worker, c->job->shape, c->job->seed, DATA_GIVEN, given));
  must(reference_provide(*given, GIVEN_LABEL));
  return *given;
}

const char *job_relative_shape(const job_context *c, gen_relative which) {
  const char *shapes[GEN_RELATIVES];
  must(gen_shape_relatives(&c->worker->template, c->job->shape, c->memory, shapes));
  return shapes[which];
}

bool job_verify_item(batch_item *item, fixture *f) {
  if (item->finished) return false;
  worker_blame(f->worker, item->number);
  const bool types_agree = runner_types_agree(f, &item->variant, &item->code, false);
  return batch_survives(item, types_agree ? TRIAL_OK : TRIAL_LAUNCH_ERROR) &&
         batch_survives(item, runner_open(&item->runner, f, &item->variant, &item->code)) &&
         batch_survives(item, verify_fresh(&item->runner, &item->result.disagrees));
}

variant_timer job_timer(const job_context *c, runner *r, int item) {
  return (variant_timer){r, item, c->job->cold ? &c->fixtures->cold : NULL};
}
