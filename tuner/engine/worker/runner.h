// A built variant joined to a fixture, with guarded scratch buffers. It launches through the
// runtime's own launcher. A function that returns a failed status leaves the reason as the error.
#ifndef KWHET_TUNER_ENGINE_WORKER_RUNNER_H
#define KWHET_TUNER_ENGINE_WORKER_RUNNER_H

#include "db/db.h"
#include "runtime/launcher.h"
#include "tuner/engine/worker/fixture.h"

// A variant's kernels are in `program`, with `suffix` after their names.
typedef struct {
  cl_program program;
  char suffix[24];
} built_code;

typedef struct {
  fixture *fixture;
  const gen_variant *variant;
  launcher *launcher;
  placement *placement;  // NULL if it gets the fixture's dense arrays
  guarded *scratch;
  bool has_run;
  bool was_paused;     // the process was, during the last runner_run
  double run_seconds;  // of the last runner_run, without compiling
} runner;

// Builds the variant by itself, as an application would. The caller releases `out->program`.
trial_status build_alone(worker *w, const gen_variant *variant, built_code *out);

// Replaces `code`, which was built alone, with a program made from its binary. Returns the binary,
// which is in `memory`, or NULL.
unsigned char *rebuild_from_binary(worker *w, const gen_variant *variant, built_code *code,
                                   arena *memory, size_t *size);

// `variant` must outlive the runner. Call runner_close whatever the outcome.
trial_status runner_open(runner *r, fixture *f, const gen_variant *variant, const built_code *code);
// Likewise, with the arrays placed so in place of the fixture's way. NULL leaves them dense.
trial_status runner_open_placed(runner *r, fixture *f, placement *p, const gen_variant *variant,
                                const built_code *code);
void runner_close(runner *r);
// As argument_types_agree, with any warning going to the tuner.
bool runner_types_agree(fixture *f, const gen_variant *v, const built_code *code,
                        bool follows_typedefs);

// Poisons outputs and scratch, and restores the arrays that are updated in place.
void runner_reset(runner *r);
// Copies the arrays into the images and blocks that a call gets in their place, if any. With
// `is_timed`, inputs come from the user's data where there is some.
void runner_load(runner *r, bool is_timed);
// Enqueues one call, with the fixture's `args` or `timed_args`.
trial_status runner_enqueue(runner *r, const kwhet_arg *args, cl_command_queue queue,
                            cl_event *first, cl_event *done);
// Makes one call and waits for it.
trial_status runner_run(runner *r);
// No guard or input has been written. If one has, the fixture is mended.
trial_status runner_check_bounds(runner *r);

#endif
