// Problems, and the trials of each.
#include <string.h>

#include "db/connection.h"

const char *const trial_status_names[TRIAL_STATUS_COUNT] = {
    "ok", "slow", "wrong", "build_error", "launch_error", "crash", "timeout"};

kw_status db_add_problem(db *d, const db_problem *problem) {
  static const char sql[] =
      "INSERT INTO problem (device_id, driver, kernel, builtin, shape, device, shape_json)"
      " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)"
      " ON CONFLICT (kernel, device_id, driver, builtin, shape)"
      " DO UPDATE SET shape_json = ?7 WHERE shape_json != ?7";
  const db_value values[] = {DB_PROBLEM_VALUES(problem)};
  return db_run(d, (db_query){sql, values, COUNT_OF(values)});
}

kw_status db_put_trial(db *d, const db_problem *problem, const db_trial *trial) {
  static const char sql[] =
      "REPLACE INTO trial (problem, variant, conditions, config, basis, status, ms, spread,"
      " run_limit, build_limit, detail)"
      " VALUES (" DB_PROBLEM_ID ", ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, nullif(?17, ''))";
  const db_value values[] = {
      DB_PROBLEM_VALUES(problem),    DB_TEXT(trial->variant),
      DB_TEXT(trial->conditions),    DB_TEXT(trial->config),
      DB_TEXT(trial->basis),         DB_TEXT(trial_status_names[trial->status]),
      DB_POSITIVE(trial->ms),        DB_POSITIVE(trial->spread),
      DB_POSITIVE(trial->run_limit), DB_POSITIVE(trial->build_limit),
      DB_TEXT(trial->detail),
  };
  TRY(db_begin(d));
  const kw_status status = db_add_problem(d, problem);
  return db_end(d, status ? status : db_run(d, (db_query){sql, values, COUNT_OF(values)}));
}

#define SELECT_TRIALS                                                                             \
  "SELECT variant, conditions, config, basis, detail, ms, spread, run_limit, build_limit, status" \
  " FROM trial WHERE problem = " DB_PROBLEM_ID

static void read_trial(sqlite3_stmt *row, arena *memory, void *element) {
  db_trial *trial = element;
  trial->variant = db_column(row, 0, memory);
  trial->conditions = db_column(row, 1, memory);
  trial->config = db_column(row, 2, memory);
  trial->basis = db_column(row, 3, memory);
  trial->detail = db_column(row, 4, memory);
  trial->ms = sqlite3_column_double(row, 5);
  trial->spread = sqlite3_column_double(row, 6);
  trial->run_limit = sqlite3_column_double(row, 7);
  trial->build_limit = sqlite3_column_double(row, 8);
  const char *status = db_column(row, 9, memory);
  trial->status = TRIAL_CRASH;
  for (int i = 0; i < TRIAL_STATUS_COUNT; i++) {
    if (!strcmp(status, trial_status_names[i])) trial->status = (trial_status)i;
  }
}

kw_status db_trials(db *d, const db_problem *problem, const char *conditions, arena *memory,
                    db_trial **trials, size_t *count) {
  static const char sql[] = SELECT_TRIALS " AND conditions = ?8 ORDER BY id";
  const db_value values[] = {DB_PROBLEM_VALUES(problem), DB_TEXT(conditions)};
  const db_query query = {sql, values, COUNT_OF(values)};
  return db_select(d, query, memory, sizeof **trials, read_trial, (void *)trials, count);
}

// Of a variant's trials under different conditions, the latest has the last word.
kw_status db_last_trial(db *d, const db_problem *problem, const char *variant, arena *memory,
                        db_trial **trial) {
  static const char sql[] = SELECT_TRIALS " AND variant = ?8 ORDER BY id DESC LIMIT 1";
  const db_value values[] = {DB_PROBLEM_VALUES(problem), DB_TEXT(variant)};
  const db_query query = {sql, values, COUNT_OF(values)};
  size_t count;
  const kw_status status =
      db_select(d, query, memory, sizeof **trial, read_trial, (void *)trial, &count);
  if (count == 0) *trial = NULL;
  return status;
}
