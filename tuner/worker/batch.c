#include "tuner/worker/batch.h"

#include <stdio.h>
#include <string.h>

#include "tuner/worker/merge.h"

void batch_finish(batch_item *item, trial_status status, timing time, const double *samples,
                  size_t count) {
  message m = {0};
  message_add(&m, "reply", "result");
  message_add_number(&m, "item", item->number);
  message_add_number(&m, "status", status);
  message_add(&m, "detail", status ? error_text() : "");
  message_add_number(&m, "ms", time.ms);
  message_add_number(&m, "spread", time.spread);
  message_add_number(&m, "disagrees", item->disagrees);
  message_add_number(&m, "elsewhere", item->elsewhere);
  for (size_t i = 0; i < count; i++) message_add_number(&m, "sample", samples[i]);
  message_send(WORKER_SOCKET, &m);
  item->finished = true;
}

bool batch_survives(batch_item *item, trial_status status) {
  if (status) batch_finish(item, status, (timing){0}, NULL, 0);
  return !item->finished;
}

void batch_open(batch *b, worker *w, const message *job, const char *shape, trial_status refused) {
  *b = (batch){.worker = w};
  for (const char *config;
       b->count < JOB_MOST_ITEMS && (config = message_nth(job, "config", b->count));) {
    batch_item *item = &b->items[b->count];
    item->number = (int)b->count++;
    worker_blame(w, item->number);
    if (gen_variant_create(&w->template, shape, config, &item->variant)) {
      batch_finish(item, refused, (timing){0}, NULL, 0);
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
  snprintf(item->code.suffix, sizeof item->code.suffix, "_%s",
           hash_to_name(item->variant.program_hash).hex);
  for (size_t i = 0; i < count; i++) {
    if (members[i]->variant.program_hash == item->variant.program_hash) return true;
  }
  const bool joined =
      merge_source(source, item->variant.source, item->variant.options, item->code.suffix);
  *parts += joined;
  return joined;
}

static bool has_kernels(cl_program program, const batch_item *item) {
  for (size_t i = 0; i < item->variant.launch_count; i++) {
    char name[512];
    snprintf(name, sizeof name, "%s%s", item->variant.launches[i].kernel, item->code.suffix);
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    if (!kernel) return false;
    clReleaseKernel(kernel);
  }
  return true;
}

// Builds items `from` to `to` as one program, and tells whether there is no use in trying fewer.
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
  if (parts > 1) {
    (void)program_build(&b->worker->programs, text_string(&source), members[0]->variant.options,
                        &program);
  }
  for (size_t i = 0; program && i < count; i++) {
    if (has_kernels(program, members[i]) && !clRetainProgram(program))
      members[i]->code.program = program;
  }
  if (program) clReleaseProgram(program);
  text_free(&source);
  return program || parts < 3;
}

void batch_build(batch *b, bool together) {
  worker_take_turn(b->worker, TURN_COMPILING);
  // One bad source spoils its program. Halving saves the half that is without it.
  if (together && !build_together(b, 0, b->count)) {
    build_together(b, 0, b->count / 2);
    build_together(b, b->count / 2, b->count);
  }
  for (batch_item *item = b->items; item < b->items + b->count; item++) {
    if (item->finished || item->code.program) continue;
    worker_blame(b->worker, item->number);
    batch_survives(item, build_alone(b->worker, &item->variant, &item->code));
  }
}
