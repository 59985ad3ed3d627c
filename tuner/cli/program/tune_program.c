#include "tuner/cli/program/tune_program.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/clock.h"
#include "base/os/signals.h"
#include "runtime/catalog.h"
#include "tuner/cli/devices.h"
#include "tuner/cli/program/outcomes.h"
#include "tuner/cli/program/profile.h"
#include "tuner/cli/program/tune_kind.h"
#include "tuner/cli/tune/progress.h"
#include "tuner/formats/t1/t1.h"

// A kind with less than this share of the device's time is not worth tuning.
static const double least_share = 0.01;
// With fewer seconds than these, a tuning does little more than start and verify.
static const double least_cpu_seconds = 6, least_gpu_seconds = 4;

typedef struct {
  context *context;
  tune_request options;
  progress_display display;
  kind_tuner tuner;
  const recorded_program *recorded;
  device_list devices;
  const device_info *only;  // from --device
  double deadline;
  kind_outcome *outcomes;
} program_tuning;

static bool names_kernel(const char *word, const char **kernels, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!strcmp(word, kernels[i])) return true;
  }
  return catalog_is_path(word) || t1_is_path(word) || catalog_forced_builtin(word);
}

kw_status names_program(context *c, const invocation *given, bool *is_program) {
  const char **kernels;
  size_t count;
  *is_program = false;
  if (!given->quoted_count) return KW_OK;
  TRY(context_open_database(c, given, DB_READ));
  TRY(catalog_names(c->database, &c->memory, &kernels, &count));
  context_close_database(c);
  for (size_t i = given->operand_count - given->quoted_count; i < given->operand_count; i++)
    *is_program |= !names_kernel(given->operands[i], kernels, count);
  return KW_OK;
}

static bool is_first_of_kernel(const captured_run *run, const captured_kind *k) {
  const captured_kind *first = run->kinds;
  while (first->kind.program != k->kind.program || strcmp(first->kind.kernel, k->kind.kernel) != 0)
    first++;
  return first == k;
}

static bool is_wanted(const program_tuning *t, const captured_kind *k) {
  const captured_run *run = &t->recorded->run;
  return k->seconds >= least_share * run->kernel_seconds ||
         (t->options.trials && is_first_of_kernel(run, k));
}

static double least_seconds(const device_info *device) {
  return device->is_cpu ? least_cpu_seconds : least_gpu_seconds;
}

// The time that is left is shared among this kind and those after it, as far as each then has
// enough.
static double seconds_for(const program_tuning *t, const captured_kind *k) {
  const captured_run *run = &t->recorded->run;
  const double left = t->deadline - os_seconds();
  const double least = least_seconds(&t->context->device);
  double sharers = k->seconds;
  for (const captured_kind *next = k + 1; next < run->kinds + run->kind_count; next++) {
    if (!is_wanted(t, next) || next->kind.obstacle || !next->launch_count) continue;
    if (!t->options.trials && left * next->seconds < least * (sharers + next->seconds)) break;
    sharers += next->seconds;
  }
  return isfinite(left) && k->seconds > 0 ? fmax(left * k->seconds / sharers, fmin(left, least))
                                          : left;
}

static kw_status tune_template(program_tuning *t, const captured_template *template,
                               kind_outcome *o) {
  const kind_task task = {&t->recorded->run, o->kind, template,
                          &t->devices.all[t->context->device_index],
                          os_seconds() + seconds_for(t, o->kind)};
  fprintf(stderr, "Tuning %s %s on %s\n", o->kind->kind.kernel, kind_items(o->kind),
          task.device->name);
  const kw_status status = tune_kind(&t->tuner, &task, &o->results);
  progress_clear(&t->display);
  return status;
}

static kw_status try_kind(program_tuning *t, kind_outcome *o, bool is_first) {
  context *c = t->context;
  captured_template template = {0};
  TRY(program_device_of(o->kind, &t->devices, t->only, &c->device_index));
  c->device = t->devices.all[c->device_index];
  if (!o->kind->kind.obstacle && !is_first &&
      t->deadline - os_seconds() < least_seconds(&c->device) / 2)
    return FAIL(KW_UNSUPPORTED, "--time did not reach it");
  kw_status status = captured_template_make(&t->recorded->run, o->kind, &c->device, &template);
  if (!status) status = tune_template(t, &template, o);
  arena_free(&template.memory);
  return status;
}

// Trouble with one kernel costs that kernel, but trouble with the database ends all.
static kw_status tune_kinds(program_tuning *t) {
  const captured_run *run = &t->recorded->run;
  bool is_first = true;
  for (size_t i = 0; i < run->kind_count; i++) t->outcomes[i].kind = &run->kinds[i];
  for (kind_outcome *o = t->outcomes; o < t->outcomes + run->kind_count; o++) {
    if (!is_wanted(t, o->kind) && !o->kind->kind.obstacle) continue;
    const kw_status status = interrupt_count() ? FAIL(KW_SYSTEM, "the tuning was interrupted")
                                               : try_kind(t, o, is_first);
    if (status == KW_DATABASE) return status;
    if (status) o->reason = must_keep(&t->context->memory, error_text());
    is_first &= status != KW_OK;
  }
  if (interrupt_count()) return FAIL(KW_SYSTEM, "interrupted; the results are kept");
  return is_first ? FAIL(KW_TEMPLATE, "no kernel could be tuned") : KW_OK;
}

static kw_status tune_recorded(program_tuning *t, const invocation *given) {
  context *c = t->context;
  const size_t count = t->recorded->run.kind_count;
  device_info only;
  TRY(devices_prepare_drivers(&c->folder));
  TRY(devices_find(&t->devices));
  if (option_text(given, "--device")) {
    TRY(devices_choose(option_text(given, "--device"), &only, &c->device_index));
    t->only = &t->devices.all[c->device_index];
  }
  interrupts_catch();
  t->outcomes = must_alloc_in(&c->memory, count, sizeof *t->outcomes);
  const kw_status status = tune_kinds(t);
  const char *trouble = must_format("%s", error_text());
  if (c->json) {
    outcomes_print_json(c, t->recorded, t->outcomes);
  } else {
    outcomes_print(t->recorded, t->outcomes);
  }
  for (size_t i = 0; i < count; i++) arena_free(&t->outcomes[i].results.memory);
  return status ? FAIL(status, "%s", trouble) : KW_OK;
}

// The database is opened first, so that a long run is not wasted. --time starts after the run.
static kw_status record_and_tune(program_tuning *t, const invocation *given, temp_folder *folder,
                                 recorded_program *recorded) {
  static const char *const unfit[] = {"--shape", "--shapes-from", "--in", "--unverified",
                                      "--shard"};
  context *c = t->context;
  for (size_t i = 0; i < COUNT_OF(unfit); i++) {
    if (option_text(given, unfit[i]))
      return FAIL(KW_INVALID, "%s cannot go with a program, which '%s' is taken for", unfit[i],
                  given->operands[given->operand_count - given->quoted_count]);
  }
  TRY(context_open_database(c, given, DB_WRITE));
  TRY(temp_folder_open(folder));
  TRY(program_record(c, given, folder, recorded));
  t->deadline = os_seconds() + t->options.seconds;
  if (!c->json) profile_print(recorded);
  TRY(captured_run_store_origins(&recorded->run, c->database));
  return tune_recorded(t, given);
}

kw_status tune_program(context *c, const invocation *given, const tune_request *request) {
  temp_folder folder = {0};
  recorded_program recorded = {0};
  program_tuning *t = must_alloc_in(&c->memory, 1, sizeof *t);
  t->context = c;
  t->options = *request;
  t->display = (progress_display){.request = &t->options, .is_of_program = true};
  t->options.observer = progress_observer(&t->display);
  t->tuner = (kind_tuner){c, &t->options, .is_exact = option_text(given, "--exact") != NULL};
  t->recorded = &recorded;
  const kw_status status = record_and_tune(t, given, &folder, &recorded);
  kind_tuner_close(&t->tuner);
  captured_run_free(&recorded.run);
  temp_folder_close(&folder);
  return status;
}
