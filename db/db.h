// The tuning database: one SQLite file. A connection is for one thread at a time.
#ifndef KWHET_DB_DB_H
#define KWHET_DB_DB_H

#include "base/arena.h"
#include "base/text.h"

typedef struct db db;

typedef enum {
  DB_READ,   // changes nothing; a missing or empty file reads as a database with no rows
  DB_WRITE,  // creates the file and its folders, and migrates an older one
} db_mode;

// Appends `given` or, if that is NULL, $KWHET_DB or the file in the XDG data folder.
kw_status db_resolve_path(const char *given, text *path);

// Refuses a file from another program or a newer kwhet. Waits up to `patience_ms` for each lock.
kw_status db_open(const char *path, db_mode mode, int patience_ms, db **out);
void db_close(db *d);
void db_set_patience(db *d, int patience_ms);
// False while a database opened for reading has no file behind it.
bool db_exists(const db *d);

// What was tuned, and where.
typedef struct {
  const char *device_id, *device, *driver;
  const char *kernel, *shape, *shape_json;
  bool builtin;
} db_problem;

typedef enum {
  TRIAL_OK,
  TRIAL_SLOW,
  TRIAL_WRONG,
  TRIAL_BUILD_ERROR,
  TRIAL_LAUNCH_ERROR,
  TRIAL_CRASH,
  TRIAL_TIMEOUT,
  TRIAL_STATUS_COUNT,
} trial_status;

extern const char *const trial_status_names[TRIAL_STATUS_COUNT];

static inline bool trial_failed(trial_status status) {
  return status > TRIAL_SLOW;
}

// A time or limit of 0 stands for none.
typedef struct {
  const char *variant, *config, *conditions, *detail;
  const char *basis;  // identifies the data, tolerances and reference that it was verified with
  trial_status status;
  double ms, spread;
  double run_limit, build_limit;  // for a timeout: the seconds that it exceeded
} db_trial;

typedef struct {
  db_problem problem;
  const char *variant, *config, *conditions, *tuned_at;
  double ms, spread, default_ms, reference_ms, flops, bytes;
  size_t trials, failures;  // counted by db_winners with `count_trials`
} db_winner;

// Replaces any trial of the same variant under the same conditions.
kw_status db_put_trial(db *d, const db_problem *problem, const db_trial *trial);
// The trials under `conditions`, oldest first.
kw_status db_trials(db *d, const db_problem *problem, const char *conditions, arena *memory,
                    db_trial **trials, size_t *count);
// The latest trial of a variant, or NULL.
kw_status db_last_trial(db *d, const db_problem *problem, const char *variant, arena *memory,
                        db_trial **trial);

// Stores the winner and, in the same transaction, the files of a user's template.
kw_status db_put_winner(db *d, const db_winner *winner, const named_text *files, size_t file_count);
kw_status db_drop_winner(db *d, const db_problem *problem);

// NULL fields match everything.
typedef struct {
  const char *kernel, *device_id, *driver;
  bool count_trials;
} db_winner_filter;

// Leaves out rows whose checksum is wrong.
kw_status db_winners(db *d, const db_winner_filter *filter, arena *memory, db_winner **winners,
                     size_t *count);

// The files of a stored template, main file first; none if there is no such template.
kw_status db_template(db *d, const char *name, arena *memory, named_text **files, size_t *count);
kw_status db_template_names(db *d, arena *memory, const char ***names, size_t *count);

#endif
