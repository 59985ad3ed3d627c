#include "tuner/cli/program/tune_kind.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/clock.h"
#include "base/os/file.h"
#include "tuner/formats/captures/frozen.h"

typedef struct loaded_file {
  struct loaded_file *next;
  gen_template template;
  user_data data;
  tune_problem problem;
  bool has_problem;
} loaded_file;

void kind_tuner_close(kind_tuner *t) {
  for (loaded_file *f = t->files; f; f = f->next) {
    if (f->has_problem) gen_problem_free(&f->problem.at);
    gen_template_close(&f->template);
    arena_free(&f->data.memory);
  }
  t->files = NULL;
}

static kw_status tune_file(kind_tuner *t, const kind_task *task, const char *path,
                           tune_results *results) {
  loaded_file *f = must_alloc_in(&t->context->memory, 1, sizeof *f);
  f->next = t->files;
  t->files = f;
  TRY(context_load(t->context, path, &f->template, &f->data));
  if (t->is_exact) TRY(bundle_put_derived(&f->template.files, BUNDLE_NOTES, "exact\n"));
  TRY(tune_problem_create(&f->template, &f->data, f->template.typical[0], task->device,
                          &f->problem));
  f->has_problem = true;
  tune_request request = *t->options;
  context_fill_request(t->context, &request);
  request.settings.device = task->device;
  request.problems = &f->problem;
  request.problem_count = 1;
  request.seconds = fmax(task->deadline - os_seconds(), 1);
  TRY(engine_tune(&request, results));
  if (!results->count || !results->all->winner.config)
    return FAIL(KW_TEMPLATE, "no variant passed, not even the kernel as it is written");
  if (results->all->unstored || results->all->was_finished) return KW_OK;
  return frozen_winner_store(&f->template, &f->problem.at, &results->all->winner,
                             t->context->database);
}

// A kernel may rely on its data in ways that no analysis shows, and then fail on random numbers or
// give nothing to compare.
kw_status tune_kind(kind_tuner *t, const kind_task *task, tune_results *results) {
  const tune_observer *observer = &t->options->observer;
  const char *path, *real = task->template->real_content;
  TRY(captured_template_write(task->run, task->kind, task->template, task->run->folder, &path));
  const kw_status status = tune_file(t, task, path, results);
  const bool has_failed = status == KW_TEMPLATE || (!status && results->all->blindness);
  if (!has_failed || !real || observer->wants_stop(observer->context)) return status;
  observer->report(
      observer->context,
      &(tune_event){
          EVENT_WARNING,
          .warning =
              "it cannot be verified on random numbers, so it is tuned on its own data alone"});
  arena_free(&results->memory);
  *results = (tune_results){0};
  TRY(file_replace(path, real, strlen(real)));
  return tune_file(t, task, path, results);
}
