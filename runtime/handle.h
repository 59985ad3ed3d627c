// The state behind a kwhet handle and a plan.
#ifndef KWHET_RUNTIME_HANDLE_H
#define KWHET_RUNTIME_HANDLE_H

#include <kwhet.h>
#include <stdatomic.h>

#include "base/os/mutex.h"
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
  mutex lock;              // guards everything below
  db *database;            // NULL while it cannot be read
  text db_trouble;         // the reason for that
  program_cache programs;
  loaded_kernel *kernels;
  record_file record;  // its path is empty unless KWHET_RECORD is set
};

struct kwhet_plan {
  kwhet *handle;
  gen_problem problem;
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
};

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
// Chooses and builds a variant for `plan->problem`, and fills in the rest of the plan.
kw_status plan_choose(kwhet_plan *plan, loaded_kernel *kernel);

#endif
