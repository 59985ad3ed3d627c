// The state behind a kwhet handle and a plan.
#ifndef KWHET_RUNTIME_HANDLE_H
#define KWHET_RUNTIME_HANDLE_H

#include <kwhet.h>
#include <pthread.h>
#include <stdatomic.h>

#include "db/db.h"
#include "runtime/launcher.h"
#include "runtime/programs.h"

struct kwhet {
  atomic_size_t users;  // the application, and each plan
  device_info device;
  text db_path;          // empty if there is no place for a database
  pthread_mutex_t lock;  // guards everything below
  db *database;          // NULL until it has been opened
  program_cache programs;
  struct loaded_template *templates;
};

struct kwhet_plan {
  kwhet *handle;
  gen_problem problem;
  gen_variant variant;
  launcher *launcher;
  const char *origin;
  hash_name variant_name;
  text why;
};

// These three need the handle's lock.

// The database. After a failure, a later call tries again.
kw_status handle_database(kwhet *k, db **out);
// The template that `kernel` names, valid until the next such call.
kw_status handle_template(kwhet *k, const char *kernel, gen_template **out);
// Chooses and builds a variant for `plan->problem`, and fills in the rest of the plan.
kw_status plan_choose(kwhet_plan *plan, gen_template *t);

#endif
