// The tuning database: one SQLite file. A connection is for one thread at a time.
#ifndef KWHET_DB_DB_H
#define KWHET_DB_DB_H

#include <stdint.h>

#include "base/arena.h"
#include "base/text.h"

typedef struct db db;

typedef enum {
  DB_READ,   // changes nothing; a missing or empty file reads as a database with no rows
  DB_SERVE,  // likewise, but ignores a lock held beyond `patience_ms`, relying on checksums
  DB_WRITE,  // creates the file and its folders, and migrates an older one
} db_mode;

// A tuner's commit takes milliseconds, so an application waits no longer for its lock.
enum { DB_SERVE_PATIENCE_MS = 50 };

// Appends `given` or, if that is NULL, $KWHET_DB or the file in the user's data folder.
kw_status db_resolve_path(const char *given, text *path);

// Refuses a file from another program or a newer kwhet. Waits up to `patience_ms` for each lock.
kw_status db_open(const char *path, db_mode mode, int patience_ms, db **out);
// An empty database that goes when it is closed. Messages call it `name`.
kw_status db_open_temporary(const char *name, db **out);
// A temporary copy, which no other process can change or be kept waiting by.
kw_status db_open_snapshot(const char *path, int patience_ms, db **out);
void db_close(db *d);
// Whether the file has been written, replaced, created or removed since it was opened.
bool db_has_changed(const db *d);

// A transaction for several changes. Those that make their own become part of it.
kw_status db_begin(db *d);
// Commits if `status` is KW_OK, else rolls back.
kw_status db_end(db *d, kw_status status);

// What was tuned, and where.
typedef struct {
  const char *device_id, *device, *driver;
  const char *kernel, *shape, *shape_json;
  bool builtin;
} db_problem;

// As strcmp. Problems are ordered as in an export, and equal if a database stores them as one.
int db_problem_order(const db_problem *a, const db_problem *b);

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

// Whether the variant gave a wrong answer or crashed, as opposed to not building or not finishing.
static inline bool trial_wrong_or_crashed(trial_status status) {
  return status == TRIAL_WRONG || status == TRIAL_CRASH;
}

// In trials and winners, a time or limit of 0 stands for none, and `edition` is the template's when
// they were measured. A `tuned_at` of NULL is stored as the present time.
typedef struct {
  const char *variant, *config, *conditions, *detail;
  const char *basis;  // identifies the data, tolerances and reference that it was verified with
  trial_status status;
  double ms, spread;
  double run_limit, build_limit;  // for a timeout: the seconds that it exceeded
  const char *edition, *tuned_at;
  double build_ms;
  db_problem problem;  // this and `id` are set by reading
  int64_t id;
} db_trial;

typedef struct {
  db_problem problem;
  const char *variant, *config, *conditions, *tuned_at;
  double ms, spread, default_ms, reference_ms, flops, bytes;
  const char *edition;
  const char *basis;  // from gen_problem_basis; empty in older results
  // Its speed at other shapes, in percent of the default's there, as in {"n=4095":131}. It is empty
  // or NULL until that has been measured.
  const char *reach;
  size_t trials, failures;  // counted by db_winners with `count_trials`
} db_winner;

// Whether a result with these conditions was timed without comparing its answer.
bool db_is_unverified(const char *conditions);
// Whether it was timed while an application may have been using the device.
bool db_is_busy(const char *conditions);

// Replaces any trial of the same variant under the same conditions.
kw_status db_put_trial(db *d, const db_problem *problem, const db_trial *trial);
// Like db_put_trial, but if such a trial is stored already, the one kept does not depend on which
// came first: a wrong answer takes priority, then the later trial. Increments `changes` if it keeps
// this one.
kw_status db_merge_trial(db *d, const db_trial *trial, size_t *changes);
// The trials under `conditions`, or under any if that is NULL, oldest first.
kw_status db_trials(db *d, const db_problem *problem, const char *conditions, arena *memory,
                    db_trial **trials, size_t *count);
// The latest trial of a variant that is not unverified, or NULL.
kw_status db_last_trial(db *d, const db_problem *problem, const char *variant, arena *memory,
                        db_trial **trial);
// The trials of a configuration at every shape of the problem's kernel, device and driver, latest
// first.
kw_status db_config_trials(db *d, const db_problem *problem, const char *config, arena *memory,
                           db_trial **trials, size_t *count);

// The trial is valid only during the call. A failure ends the iteration.
typedef kw_status db_trial_visitor(void *context, const db_trial *trial);
// NULL fields match everything.
typedef struct {
  const char *kernel, *device_id, *driver;
  bool count_trials;
  size_t *damaged;  // counted up for each winner or template that is left out
} db_filter;

// Visits trials in an order that depends only on their contents, those of a problem together.
kw_status db_each_trial(db *d, const db_filter *filter, db_trial_visitor *visit, void *context);

// In the order of db_winners, and also those that have no winner.
kw_status db_problems(db *d, const db_filter *filter, arena *memory, db_problem **problems,
                      size_t *count);
// Whether anything has been stored for a kernel of that name.
kw_status db_knows_kernel(db *d, const char *kernel, bool *known);

// Stores the winner and, in the same transaction, the files of a user's template. The binary and
// source of the winner before it go, unless the variant is the same.
kw_status db_put_winner(db *d, const db_winner *winner, const named_text *files, size_t file_count);
// Changes only the reach, and only if the stored winner is still that variant.
kw_status db_put_reach(db *d, const db_winner *winner);
kw_status db_drop_winner(db *d, const db_problem *problem);
// By device, driver and kernel, then oldest problem first. Leaves out rows whose checksum is wrong.
kw_status db_winners(db *d, const db_filter *filter, arena *memory, db_winner **winners,
                     size_t *count);
// The winners that ship with kwhet for one built-in and device model. $KWHET_PRESETS replaces them
// with those of an export, or with none if it is "off".
kw_status db_presets(const char *kernel, const char *device_id, arena *memory, db_winner **winners,
                     size_t *count);

// What one device and driver can do at most. A rate that it lacks is 0.
typedef struct {
  const char *device_id, *driver, *measured_at;
  double gbps, gflops, gflops_f64, launch_ms;
} db_limits;

// With a `measured_at` of NULL it replaces what is stored. Otherwise the later is kept.
kw_status db_put_limits(db *d, const db_limits *limits);
kw_status db_all_limits(db *d, const db_filter *filter, arena *memory, db_limits **all,
                        size_t *count);

// A program as one exact driver built it.
typedef struct {
  const char *target, *program;  // hashes of the driver and device, and of the source and options
  const unsigned char *bytes;
  size_t size;
  bool is_unaligned;  // it serves the winner's unaligned calls
} db_binary;

// Replaces that binary of the problem's winner.
kw_status db_put_binary(db *d, const db_problem *problem, const db_binary *binary);
// Fills in a binary of that target and program, that of `preferred` if there are several. Its size
// is 0 if there is none. Fails if there are only damaged ones.
kw_status db_find_binary(db *d, const db_problem *preferred, arena *memory, db_binary *binary);

// A winner's source, which is quicker to read than to generate. `recipe` is a hash of everything
// that it was generated from.
typedef struct {
  const char *recipe, *source, *options, *reads;
  bool is_unaligned;  // as in db_binary; reading does not set it
} db_source;

kw_status db_put_source(db *d, const db_problem *problem, const db_source *source);
// The problem's source if it is intact and has that recipe, else NULL. A NULL recipe matches the
// one for aligned calls.
kw_status db_find_source(db *d, const db_problem *problem, const char *recipe, arena *memory,
                         db_source **source);

// A user's template. The first file is the main one.
typedef struct {
  const char *name, *stored_at;
  const named_text *files;
  size_t count;
} db_template;

bool db_same_files(const db_template *a, const db_template *b);
// With a `stored_at` of NULL, a template that is stored already keeps its time.
kw_status db_put_template(db *d, const db_template *stored);
// It has no files if there is no such template.
kw_status db_find_template(db *d, const char *name, arena *memory, db_template *out);
kw_status db_template_names(db *d, arena *memory, const char ***names, size_t *count);

// A binary that a program keeps of one of its own sources, and that source's identity. Both are
// hashes; `program` is 0 if the row is damaged.
typedef struct {
  uint64_t binary, program;
} db_origin;

// `files` are the source, its options and its headers.
kw_status db_put_origin(db *d, const db_origin *origin, const named_text *files, size_t count);
kw_status db_origins(db *d, arena *memory, db_origin **all, size_t *count);
// There are none if any is damaged.
kw_status db_origin_files(db *d, uint64_t program, arena *memory, named_text **files,
                          size_t *count);

// Drops trials and winners in one transaction, then gives their space back to the file system.
kw_status db_prune(db *d, const int64_t *trial_ids, size_t trial_count, const db_winner *winners,
                   size_t winner_count);

#endif
