// The state behind a kwhet handle and a plan.
#ifndef KWHET_RUNTIME_HANDLE_H
#define KWHET_RUNTIME_HANDLE_H

#include <kwhet.h>
#include <stdatomic.h>

#include "base/os/mutex.h"
#include "runtime/background.h"
#include "runtime/candidates.h"
#include "runtime/launcher.h"
#include "runtime/programs.h"
#include "runtime/record.h"

// A kernel that the handle has been asked for.
typedef struct loaded_kernel {
  struct loaded_kernel *next;
  gen_template template;
  candidate_list candidates;  // as of the handle's present connection to the database
  bool is_adopted;
  char name[];
} loaded_kernel;

struct kwhet {
  atomic_size_t users;  // the application, and each plan
  device_info device;
  text db_path;            // empty if there is no place for a database
  tree_reader *read_tree;  // NULL unless the handle is the command's
  // Calls are counted only while a kwhet_tune watches for them, since threads would contend for
  // that.
  atomic_size_t watchers, watched_calls;
  mutex lock;         // guards everything below
  db *database;       // NULL while it cannot be read
  size_t db_changes;  // how often it has been found changed
  text db_trouble;    // the reason for that
  program_cache programs;
  loaded_kernel *kernels;
  record_file record;       // its path is empty unless KWHET_RECORD is set
  background *background;   // NULL unless it tunes there
  text background_failure;  // as kwhet_plan_info gives it
};

// A variant that a plan has had, built. It never changes once the plan has it, and lasts as long as
// the plan, so that other threads can use it without a lock.
typedef struct selection {
  struct selection *older;
  gen_variant variant;
  launcher *launcher;
  // For calls whose arrays do not start on the template's alignment, if those need another variant.
  struct {
    gen_variant variant;
    launcher *launcher;
    text trouble;  // why there is none, though one is needed
  } unaligned;
  const char *origin, *built_from;
  hash_name variant_name;
  text why;
  bool is_final;  // it won at this shape in quiet, so the background has nothing to add
} selection;

struct kwhet_plan {
  kwhet *handle;
  gen_problem problem;
  selection *_Atomic chosen;
  wanted_shape *_Atomic wanted;  // NULL unless it is tuned in the background
  const char *_Atomic tuning;    // its state otherwise
  hash_name edition;             // of its template
  size_t db_changes;             // the handle's when it last chose; guarded by the handle's lock
  char kernel[];
};

// Like kwhet_open, for the command and the layer: it takes no notice of KWHET_RECORD or KWHET_TUNE.
kw_status handle_open(cl_context context, cl_device_id device, const char *db_path, kwhet **out);
kw_status handle_tune_in_background(kwhet *k, double seconds, size_t trials);

// For the command and the layer, which bring their own files: makes `name` mean the template that
// has these files. Its plans get only a winner that was verified with them.
kw_status handle_adopt(kwhet *k, const char *name, const bundle *files);

// Lets go of the templates and the database, which are opened again if another plan needs them.
void handle_forget(kwhet *k);

// These need the handle's lock.

// Reopens the database if it has changed. It is valid until the next call.
kw_status handle_database(kwhet *k, db **out);
// Reopens the database if it has changed, and finds the kernel, which is valid until the next call.
kw_status handle_kernel(kwhet *k, const char *name, loaded_kernel **out);
// Chooses and builds a variant for `plan->problem`, into a zeroed `out`. That gets no launcher if
// the plan has a selection already, and the choice is no better.
kw_status plan_choose(const kwhet_plan *plan, loaded_kernel *kernel, selection *out);

#endif
