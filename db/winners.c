// The best variant of each problem.
#include <string.h>

#include "base/hash.h"
#include "db/connection.h"

static hash_name checksum(const db_winner *w) {
  const char *const parts[] = {w->problem.device_id, w->problem.driver, w->problem.kernel,
                               w->problem.shape,     w->config,         w->variant};
  uint64_t hash = 0;
  for (size_t i = 0; i < COUNT_OF(parts); i++) hash = hash_string(hash, parts[i]);
  return hash_to_name(hash);
}

static kw_status replace(db *d, const db_winner *w) {
#define OF_ANOTHER_VARIANT          \
  " WHERE problem = " DB_PROBLEM_ID \
  " AND problem NOT IN (SELECT problem FROM winner WHERE variant = ?8)"
  static const char drop_binary[] = "DELETE FROM program_binary" OF_ANOTHER_VARIANT;
  static const char drop_source[] = "DELETE FROM winner_source" OF_ANOTHER_VARIANT;
  static const char sql[] =
      "REPLACE INTO winner (problem, variant, conditions, config, checksum, ms, spread, default_ms,"
      " reference_ms, flops, bytes, edition, tuned_at, basis, reach)"
      " VALUES (" DB_PROBLEM_ID
      ", ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17,"
      " coalesce(?18, ''), coalesce(?19, " DB_NOW "), coalesce(?20, ''), coalesce(?21, ''))";
  const hash_name sum = checksum(w);
  const db_value values[] = {
      DB_PROBLEM_VALUES(&w->problem),
      DB_TEXT(w->variant),
      DB_TEXT(w->conditions),
      DB_TEXT(w->config),
      DB_TEXT(sum.hex),
      DB_NUMBER(w->ms),
      DB_NUMBER(w->spread),
      DB_POSITIVE(w->default_ms),
      DB_POSITIVE(w->reference_ms),
      DB_POSITIVE(w->flops),
      DB_POSITIVE(w->bytes),
      DB_TEXT(w->edition),
      DB_TEXT(w->tuned_at),
      DB_TEXT(w->basis),
      DB_TEXT(w->reach),
  };
  TRY(db_add_problem(d, &w->problem));
  TRY(db_run(d, (db_query){drop_binary, values, COUNT_OF(values)}));
  TRY(db_run(d, (db_query){drop_source, values, COUNT_OF(values)}));
  return db_run(d, (db_query){sql, values, COUNT_OF(values)});
}

kw_status db_put_winner(db *d, const db_winner *w, const named_text *files, size_t file_count) {
  TRY(db_begin(d));
  kw_status status = replace(d, w);
  if (!status && file_count)
    status = db_put_template(d, &(db_template){w->problem.kernel, NULL, files, file_count});
  return db_end(d, status);
}

kw_status db_put_reach(db *d, const db_winner *w) {
  static const char sql[] =
      "UPDATE winner SET reach = ?9 WHERE variant = ?8 AND problem = " DB_PROBLEM_ID;
  const db_value values[] = {DB_PROBLEM_VALUES(&w->problem), DB_TEXT(w->variant),
                             DB_TEXT(w->reach)};
  return db_run(d, (db_query){sql, values, COUNT_OF(values)});
}

kw_status db_drop_winner(db *d, const db_problem *problem) {
  static const char *const sql[] = {"DELETE FROM winner WHERE problem = " DB_PROBLEM_ID,
                                    "DELETE FROM program_binary WHERE problem = " DB_PROBLEM_ID,
                                    "DELETE FROM winner_source WHERE problem = " DB_PROBLEM_ID};
  const db_value values[] = {DB_PROBLEM_VALUES(problem)};
  kw_status status = KW_OK;
  TRY(db_begin(d));
  for (size_t i = 0; i < COUNT_OF(sql) && !status; i++)
    status = db_run(d, (db_query){sql[i], values, COUNT_OF(values)});
  return db_end(d, status);
}

int db_read_winner(sqlite3_stmt *row, arena *memory, db_winner *w) {
  const char **const texts[] = {&w->variant, &w->config, &w->conditions, &w->tuned_at,
                                &w->edition, &w->basis,  &w->reach};
  double *const numbers[] = {&w->ms,           &w->spread, &w->default_ms,
                             &w->reference_ms, &w->flops,  &w->bytes};
  int column = db_read_problem(row, memory, &w->problem);
  for (size_t i = 0; i < COUNT_OF(texts); i++) *texts[i] = db_column(row, column++, memory);
  for (size_t i = 0; i < COUNT_OF(numbers); i++) *numbers[i] = sqlite3_column_double(row, column++);
  return column;
}

// A row that fails its checksum gets no variant.
static void read_stored(sqlite3_stmt *row, arena *memory, void *element) {
  db_winner *w = element;
  int column = db_read_winner(row, memory, w);
  w->trials = (size_t)sqlite3_column_int64(row, column++);
  w->failures = (size_t)sqlite3_column_int64(row, column++);
  const hash_name sum = checksum(w);
  if (strcmp(sum.hex, db_column(row, column, memory)) != 0) w->variant = NULL;
}

#define COUNT_TRIALS                                                                         \
  " CASE WHEN ?4 THEN (SELECT count(*) FROM trial t WHERE t.problem = p.id AND t.conditions" \
  " = w.conditions"
#define SELECT_WINNERS                                               \
  "SELECT " DB_WINNER_COLUMNS "," COUNT_TRIALS ") END," COUNT_TRIALS \
  " AND status NOT IN ('ok', 'slow')) END, checksum"                 \
  " FROM problem p JOIN winner w ON p.id = w.problem WHERE"

kw_status db_winners(db *d, const db_filter *filter, arena *memory, db_winner **winners,
                     size_t *count) {
  // A plan gives both kernel and device. Its own query lets SQLite use an index, which matters in a
  // database with many devices.
  static const char any[] = SELECT_WINNERS DB_FILTER DB_IN_ORDER;
  static const char named[] =
      SELECT_WINNERS " kernel = ?1 AND device_id = ?2 AND" DB_FILTER DB_IN_ORDER;
  const db_value values[] = {DB_FILTER_VALUES(filter), DB_NUMBER(filter->count_trials)};
  const db_query query = {filter->kernel && filter->device_id ? named : any, values,
                          COUNT_OF(values)};
  size_t rows;
  *count = 0;
  TRY(db_select(d, query, memory, sizeof **winners, read_stored, (void *)winners, &rows));
  for (size_t i = 0; i < rows; i++) {
    if ((*winners)[i].variant) (*winners)[(*count)++] = (*winners)[i];
  }
  if (filter->damaged) *filter->damaged += rows - *count;
  return KW_OK;
}
