// The trials of each problem.
#include <string.h>

#include "db/connection.h"

const char *const trial_status_names[TRIAL_STATUS_COUNT] = {
    "ok", "slow", "wrong", "build_error", "launch_error", "crash", "timeout"};

#define FIELDS \
  "config, basis, status, ms, spread, run_limit, build_limit, detail, edition, tuned_at, build_ms"
#define GIVEN_FIELDS                                                                             \
  "?10, ?11, ?12, ?13, ?14, ?15, ?16, nullif(?17, ''), coalesce(?18, ''), coalesce(?19, " DB_NOW \
  "), ?20"
#define INTO_TRIAL                                                                \
  " INTO trial (problem, variant, conditions, " FIELDS ") VALUES (" DB_PROBLEM_ID \
  ", ?8, ?9, " GIVEN_FIELDS ")"

bool db_is_unverified(const char *conditions) {
  return strstr(conditions, "unverified") != NULL;
}

bool db_is_busy(const char *conditions) {
  return strstr(conditions, "busy") != NULL;
}

static kw_status store(db *d, const char *sql, const db_problem *problem, const db_trial *trial) {
  const db_value values[] = {
      DB_PROBLEM_VALUES(problem),    DB_TEXT(trial->variant),
      DB_TEXT(trial->conditions),    DB_TEXT(trial->config),
      DB_TEXT(trial->basis),         DB_TEXT(trial_status_names[trial->status]),
      DB_POSITIVE(trial->ms),        DB_POSITIVE(trial->spread),
      DB_POSITIVE(trial->run_limit), DB_POSITIVE(trial->build_limit),
      DB_TEXT(trial->detail),        DB_TEXT(trial->edition),
      DB_TEXT(trial->tuned_at),      DB_POSITIVE(trial->build_ms),
  };
  TRY(db_begin(d));
  const kw_status status = db_add_problem(d, problem);
  return db_end(d, status ? status : db_run(d, (db_query){sql, values, COUNT_OF(values)}));
}

kw_status db_put_trial(db *d, const db_problem *problem, const db_trial *trial) {
  return store(d, "REPLACE" INTO_TRIAL, problem, trial);
}

// Decides which of two trials a merge keeps. It has every field, so different trials never tie.
#define RANK(t)                                                                                \
  "(" #t ".status = 'wrong', " #t ".tuned_at, -coalesce(" #t ".ms, 0), " #t ".status, " #t     \
  ".config, " #t ".basis, " #t ".edition, coalesce(" #t ".spread, 0), coalesce(" #t            \
  ".run_limit, 0), coalesce(" #t ".build_limit, 0), coalesce(" #t ".detail, ''), coalesce(" #t \
  ".build_ms, 0))"

kw_status db_merge_trial(db *d, const db_trial *trial, size_t *changes) {
  static const char sql[] = "INSERT" INTO_TRIAL
                            " ON CONFLICT (problem, variant, conditions)"
                            " DO UPDATE SET (" FIELDS ") = (" GIVEN_FIELDS
                            ")"
                            " WHERE " RANK(excluded) " > " RANK(trial);
  TRY(store(d, sql, &trial->problem, trial));
  *changes += (size_t)sqlite3_changes(d->sqlite);
  return KW_OK;
}

#define SELECT_TRIALS                                                                       \
  "SELECT " DB_PROBLEM_COLUMNS                                                              \
  ", variant, conditions, config, basis, detail, edition, tuned_at, ms, spread, run_limit," \
  " build_limit, build_ms, t.id, status FROM "
#define OF_ONE_PROBLEM "problem p JOIN trial t ON t.problem = p.id WHERE p.id = " DB_PROBLEM_ID
#define LATEST_FIRST " ORDER BY tuned_at DESC, status IN ('wrong', 'crash') DESC, t.id DESC"

static void read_trial(sqlite3_stmt *row, arena *memory, void *element) {
  db_trial *t = element;
  const char **const texts[] = {&t->variant, &t->conditions, &t->config,  &t->basis,
                                &t->detail,  &t->edition,    &t->tuned_at};
  double *const numbers[] = {&t->ms, &t->spread, &t->run_limit, &t->build_limit, &t->build_ms};
  int column = db_read_problem(row, memory, &t->problem);
  for (size_t i = 0; i < COUNT_OF(texts); i++) *texts[i] = db_column(row, column++, memory);
  for (size_t i = 0; i < COUNT_OF(numbers); i++) *numbers[i] = sqlite3_column_double(row, column++);
  t->id = sqlite3_column_int64(row, column++);
  const char *status = db_column(row, column, memory);
  t->status = TRIAL_CRASH;
  for (int i = 0; i < TRIAL_STATUS_COUNT; i++) {
    if (!strcmp(status, trial_status_names[i])) t->status = (trial_status)i;
  }
}

static kw_status select_trials(db *d, const char *sql, const db_problem *problem, const char *key,
                               arena *memory, db_trial **trials, size_t *count) {
  const db_value values[] = {DB_PROBLEM_VALUES(problem), DB_TEXT(key)};
  const db_query query = {sql, values, COUNT_OF(values)};
  return db_select(d, query, memory, sizeof **trials, read_trial, (void *)trials, count);
}

kw_status db_trials(db *d, const db_problem *problem, const char *conditions, arena *memory,
                    db_trial **trials, size_t *count) {
  static const char sql[] =
      SELECT_TRIALS OF_ONE_PROBLEM " AND conditions = coalesce(?8, conditions) ORDER BY t.id";
  return select_trials(d, sql, problem, conditions, memory, trials, count);
}

// If the variant has trials under several conditions, the latest one is returned.
kw_status db_last_trial(db *d, const db_problem *problem, const char *variant, arena *memory,
                        db_trial **trial) {
  static const char sql[] = SELECT_TRIALS OF_ONE_PROBLEM
      " AND variant = ?8 AND conditions NOT LIKE '%unverified%'" LATEST_FIRST;
  size_t count;
  const kw_status status = select_trials(d, sql, problem, variant, memory, trial, &count);
  if (count == 0) *trial = NULL;
  return status;
}

// CROSS JOIN keeps SQLite from walking through all the trials of each problem.
kw_status db_config_trials(db *d, const db_problem *problem, const char *config, arena *memory,
                           db_trial **trials, size_t *count) {
  static const char sql[] = SELECT_TRIALS
      "trial t CROSS JOIN problem p ON t.problem = p.id WHERE config = ?8"
      " AND device_id = ?1 AND driver = ?2 AND kernel = ?3 AND builtin = ?4" LATEST_FIRST;
  return select_trials(d, sql, problem, config, memory, trials, count);
}

typedef struct {
  db_trial_visitor *visit;
  void *context;
} trial_visit;

static kw_status visit_trial(sqlite3_stmt *row, void *context) {
  const trial_visit *v = context;
  arena memory = {0};
  db_trial trial;
  read_trial(row, &memory, &trial);
  const kw_status status = memory.failed ? FAIL_MEMORY() : v->visit(v->context, &trial);
  arena_free(&memory);
  return status;
}

kw_status db_each_trial(db *d, const db_filter *filter, db_trial_visitor *visit, void *context) {
  static const char sql[] =
      SELECT_TRIALS "problem p CROSS JOIN trial t ON t.problem = p.id WHERE" DB_FILTER
                    " ORDER BY kernel, device_id, driver, builtin, shape, variant, conditions";
  const db_value values[] = {DB_FILTER_VALUES(filter)};
  return db_visit(d, (db_query){sql, values, COUNT_OF(values)}, visit_trial,
                  &(trial_visit){visit, context});
}
