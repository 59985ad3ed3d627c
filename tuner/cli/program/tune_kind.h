// Tuning one kind of a program's launches, from its recording.
#ifndef KWHET_TUNER_CLI_PROGRAM_TUNE_KIND_H
#define KWHET_TUNER_CLI_PROGRAM_TUNE_KIND_H

#include "tuner/cli/context.h"
#include "tuner/engine/engine.h"
#include "tuner/formats/captures/template.h"

typedef struct {
  context *context;             // its database is open, and its device is the kind's
  const tune_request *options;  // all but the problem, the time and the device
  bool is_exact;
  struct loaded_file *files;  // results point into these, until kind_tuner_close
} kind_tuner;

typedef struct {
  const captured_run *run;
  const captured_kind *kind;
  const captured_template *template;
  const device_info *device;  // it outlasts the results
  double deadline;
} kind_task;

// Fills zeroed `results`, and stores the winner in the form that the layer loads quickly.
kw_status tune_kind(kind_tuner *t, const kind_task *task, tune_results *results);
void kind_tuner_close(kind_tuner *t);

#endif
