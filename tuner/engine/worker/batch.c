#include "tuner/engine/worker/batch.h"

#include <string.h>

#include "base/os/clock.h"
#include "tuner/engine/worker/merge.h"

void batch_finish(batch_item *item, trial_status status) {
  item->result.status = status;
  item->result.had_company =
      item->shares_program || (item->shares_memory && status == TRIAL_LAUNCH_ERROR);
  copy_truncated(item->result.detail, sizeof item->result.detail, status ? error_text() : "");
  const worker_reply reply = {REPLY_RESULT, (size_t)item->number, .result = item->result};
  send_reply(item->worker->to_tuner, &reply);
  item->finished = true;
  runner_close(&item->runner);
}

bool batch_survives(batch_item *item, trial_status status) {
  if (status) batch_finish(item, status);
  return !item->finished;
}

void batch_open(batch *b, worker *w, const worker_job *job, const char *shape,
                trial_status refused) {
  *b = (batch){.worker = w};
  for (; b->count < job->count; b->count++) {
    batch_item *item = &b->items[b->count];
    item->worker = w;
    item->number = (int)b->count;
    item->shares_memory = job->count > 1;
    worker_blame(w, item->number);
    if (gen_variant_create(&w->template, shape, job->configs[b->count], &item->variant)) {
      batch_finish(item, refused);
    }
  }
}

void batch_close(batch *b) {
  for (batch_item *item = b->items; item < b->items + b->count; item++) {
    runner_close(&item->runner);
    if (item->code.program) clReleaseProgram(item->code.program);
    gen_variant_free(&item->variant);
  }
}

// Adds the item's source to `source` unless an earlier member has the same, and names its suffix.
static bool join(batch_item *item, batch_item *const *members, size_t count, text *source,
                 size_t *parts) {
  if (count && strcmp(item->variant.options, members[0]->variant.options) != 0) return false;
  item->code.suffix[0] = '_';
  memcpy(item->code.suffix + 1, hash_to_name(item->variant.program_hash).hex, sizeof(hash_name));
  for (size_t i = 0; i < count; i++) {
    if (members[i]->variant.program_hash == item->variant.program_hash) return true;
  }
  const bool joined = merge_source(source, item->variant.program_source, item->code.suffix);
  *parts += joined;
  return joined;
}

static bool has_kernels(cl_program program, const batch_item *item) {
  for (size_t i = 0; i < item->variant.launch_count; i++) {
    text name = {0};
    text_printf(&name, "%s%s", item->variant.launches[i].kernel, item->code.suffix);
    cl_kernel kernel = clCreateKernel(program, text_string(&name), NULL);
    text_free(&name);
    if (!kernel) return false;
    clReleaseKernel(kernel);
  }
  return true;
}

// Builds items `from` to `to` as one program. False if that failed, and half of them might build.
static bool build_together(batch *b, size_t from, size_t to) {
  batch_item *members[JOB_MOST_ITEMS];
  size_t count = 0, parts = 0;
  text source = {0};
  for (batch_item *item = b->items + from; item < b->items + to; item++) {
    if (!item->finished && join(item, members, count, &source, &parts)) members[count++] = item;
  }
  cl_program program = NULL;
  worker_blame(b->worker, BLAME_BATCH);
  worker_enter(b->worker, PHASE_BUILDING);
  const double start = os_seconds();
  if (parts > 1) {
    (void)program_build(&b->worker->programs, text_string(&source), members[0]->variant.options,
                        &program);
  }
  const double ms = 1e3 * (os_seconds() - start);
  for (size_t i = 0; program && i < count; i++) {
    if (!has_kernels(program, members[i]) || clRetainProgram(program)) continue;
    members[i]->code.program = program;
    members[i]->shares_program = true;
    members[i]->result.build_ms = ms / (double)count;
  }
  if (program) clReleaseProgram(program);
  text_free(&source);
  return program || parts < 3;
}

void batch_build(batch *b, bool together) {
  worker_use_device(b->worker, USE_COMPILING);
  // One bad source fails the whole program, so try each half: the other half may still build.
  if (together && !build_together(b, 0, b->count)) {
    build_together(b, 0, b->count / 2);
    build_together(b, b->count / 2, b->count);
  }
  for (batch_item *item = b->items; item < b->items + b->count; item++) {
    if (item->finished || item->code.program) continue;
    worker_blame(b->worker, item->number);
    const double start = os_seconds();
    const trial_status status = build_alone(b->worker, &item->variant, &item->code);
    item->result.build_ms = 1e3 * (os_seconds() - start);
    batch_survives(item, status);
  }
}
