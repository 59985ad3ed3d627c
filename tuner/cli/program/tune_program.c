#include "tuner/cli/program/tune_program.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/clock.h"
#include "base/os/file.h"
#include "base/os/signals.h"
#include "runtime/catalog.h"
#include "tuner/cli/devices.h"
#include "tuner/cli/program/outcomes.h"
#include "tuner/cli/program/profile.h"
#include "tuner/cli/tune/progress.h"
#include "tuner/engine/engine.h"
#include "tuner/formats/captures/frozen.h"
#include "tuner/formats/captures/template.h"
#include "tuner/formats/t1/t1.h"

// A kind with less than this share of the device's time is not worth tuning.
static const double least_share = 0.01;
// With fewer seconds than these, a tuning does little more than start and verify.
static const double least_cpu_seconds = 6, least_gpu_seconds = 4;

// Results point into these, so they last until the results are printed.
typedef struct loaded_file {
  struct loaded_file *next;
  gen_template template;
  user_data data;
  tune_problem problem;
  bool has_problem;
} loaded_file;

typedef struct {
  context *context;
  const tune_request *options;
  bool is_exact;
  const recorded_program *recorded;
  device_list devices;
  const device_info *only;  // from --device
  double deadline;
  kind_outcome *outcomes;
  loaded_file *files;
} program_tuning;

static const device_info *device_in_use(const program_tuning *t) {
  return &t->devices.all[t->context->device_index];
}

static void close_files(loaded_file *first) {
  for (loaded_file *f = first; f; f = f->next) {
    if (f->has_problem) gen_problem_free(&f->problem.at);
    gen_template_close(&f->template);
    arena_free(&f->data.memory);
  }
}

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
         (t->options->trials && is_first_of_kernel(run, k));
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
    if (!t->options->trials && left * next->seconds < least * (sharers + next->seconds)) break;
    sharers += next->seconds;
  }
  return isfinite(left) && k->seconds > 0 ? fmax(left * k->seconds / sharers, fmin(left, least))
                                          : left;
}

static kw_status run_engine(const program_tuning *t, const tune_problem *problem, double deadline,
                            tune_results *results) {
  const context *c = t->context;
  tune_request request = *t->options;
  progress_display display = {.request = &request, .is_of_program = true};
  request.database = c->database;
  request.problems = problem;
  request.problem_count = 1;
  request.seconds = fmax(deadline - os_seconds(), 1);
  request.settings.device = device_in_use(t);
  request.settings.device_index = c->device_index;
  request.settings.folder = &c->folder;
  request.observer = progress_observer(&display);
  const kw_status status = engine_tune(&request, results);
  progress_clear(&display);
  return status;
}

static kw_status tune_file(program_tuning *t, const char *path, double deadline,
                           tune_results *results) {
  loaded_file *f = must_alloc_in(&t->context->memory, 1, sizeof *f);
  f->next = t->files;
  t->files = f;
  TRY(context_load(t->context, path, &f->template, &f->data));
  if (t->is_exact) TRY(bundle_put_derived(&f->template.files, BUNDLE_NOTES, "exact\n"));
  TRY(tune_problem_create(&f->template, &f->data, f->template.typical[0], device_in_use(t),
                          &f->problem));
  f->has_problem = true;
  TRY(run_engine(t, &f->problem, deadline, results));
  if (!results->count || !results->all->winner.config)
    return FAIL(KW_TEMPLATE, "no variant passed, not even the kernel as it is written");
  if (results->all->unstored) return KW_OK;
  return frozen_winner_store(&f->template, &f->problem.at, &results->all->winner,
                             t->context->database);
}

// A kernel may rely on its data in ways that no analysis shows, and then fail on random numbers or
// give nothing to compare.
static kw_status tune_template(program_tuning *t, const captured_template *template,
                               kind_outcome *o) {
  const captured_run *run = &t->recorded->run;
  const double deadline = os_seconds() + seconds_for(t, o->kind);
  const char *path;
  TRY(captured_template_write(run, o->kind, template, run->folder, &path));
  fprintf(stderr, "Tuning %s %s on %s\n", o->kind->kind.kernel, kind_items(o->kind),
          t->context->device.name);
  const kw_status status = tune_file(t, path, deadline, &o->results);
  const bool has_failed = status == KW_TEMPLATE || (!status && o->results.all->blindness);
  if (!has_failed || !template->real_content || interrupt_count()) return status;
  fputs("It cannot be verified on random numbers, so it is tuned on its own data alone\n", stderr);
  arena_free(&o->results.memory);
  o->results = (tune_results){0};
  TRY(file_replace(path, template->real_content, strlen(template->real_content)));
  return tune_file(t, path, deadline, &o->results);
}

static kw_status tune_kind(program_tuning *t, kind_outcome *o, bool is_first) {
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
                                               : tune_kind(t, o, is_first);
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
  t->deadline = os_seconds() + t->options->seconds;
  if (!c->json) profile_print(recorded);
  TRY(captured_run_store_origins(&recorded->run, c->database));
  return tune_recorded(t, given);
}

kw_status tune_program(context *c, const invocation *given, const tune_request *request) {
  temp_folder folder = {0};
  recorded_program recorded = {0};
  program_tuning *t = must_alloc_in(&c->memory, 1, sizeof *t);
  t->context = c;
  t->options = request;
  t->is_exact = option_text(given, "--exact") != NULL;
  t->recorded = &recorded;
  const kw_status status = record_and_tune(t, given, &folder, &recorded);
  close_files(t->files);
  captured_run_free(&recorded.run);
  temp_folder_close(&folder);
  return status;
}
