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

kw_status db_put_winner(db *d, const db_winner *w, const named_text *files, size_t file_count) {
  static const char sql[] =
      "REPLACE INTO winner (problem, variant, conditions, config, checksum, ms, spread, default_ms,"
      " reference_ms, flops, bytes)"
      " VALUES (" DB_PROBLEM_ID ", ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17)";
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
  };
  TRY(db_begin(d));
  kw_status status = db_add_problem(d, &w->problem);
  if (!status) status = db_run(d, (db_query){sql, values, COUNT_OF(values)});
  if (!status && file_count) status = db_put_template(d, w->problem.kernel, files, file_count);
  return db_end(d, status);
}

kw_status db_drop_winner(db *d, const db_problem *problem) {
  const db_value values[] = {DB_PROBLEM_VALUES(problem)};
  return db_run(
      d, (db_query){"DELETE FROM winner WHERE problem = " DB_PROBLEM_ID, values, COUNT_OF(values)});
}

// A row that fails its checksum gets no variant.
static void read_winner(sqlite3_stmt *row, arena *memory, void *element) {
  db_winner *w = element;
  db_problem *p = &w->problem;
  const char **const texts[] = {&p->device_id,  &p->device,     &p->driver,  &p->kernel,
                                &p->shape,      &p->shape_json, &w->variant, &w->config,
                                &w->conditions, &w->tuned_at};
  double *const numbers[] = {&w->ms,           &w->spread, &w->default_ms,
                             &w->reference_ms, &w->flops,  &w->bytes};
  int column = 0;
  for (size_t i = 0; i < COUNT_OF(texts); i++) *texts[i] = db_column(row, column++, memory);
  for (size_t i = 0; i < COUNT_OF(numbers); i++) *numbers[i] = sqlite3_column_double(row, column++);
  p->builtin = sqlite3_column_int(row, column++) != 0;
  w->trials = (size_t)sqlite3_column_int64(row, column++);
  w->failures = (size_t)sqlite3_column_int64(row, column++);
  const hash_name sum = checksum(w);
  if (strcmp(sum.hex, db_column(row, column, memory)) != 0) w->variant = NULL;
}

#define COUNT_TRIALS                                                                         \
  " CASE WHEN ?4 THEN (SELECT count(*) FROM trial t WHERE t.problem = p.id AND t.conditions" \
  " = w.conditions"

kw_status db_winners(db *d, const db_winner_filter *filter, arena *memory, db_winner **winners,
                     size_t *count) {
  static const char sql[] =
      "SELECT device_id, device, driver, kernel, shape, shape_json, variant, config, conditions,"
      " tuned_at, ms, spread, default_ms, reference_ms, flops, bytes, builtin," COUNT_TRIALS
      ") END," COUNT_TRIALS
      " AND status NOT IN ('ok', 'slow')) END, checksum"
      " FROM winner w JOIN problem p ON p.id = w.problem"
      " WHERE (?1 IS NULL OR kernel = ?1) AND (?2 IS NULL OR device_id = ?2)"
      " AND (?3 IS NULL OR driver = ?3) ORDER BY device, device_id, driver, kernel, p.id";
  const db_value values[] = {DB_TEXT(filter->kernel), DB_TEXT(filter->device_id),
                             DB_TEXT(filter->driver), DB_NUMBER(filter->count_trials)};
  const db_query query = {sql, values, COUNT_OF(values)};
  size_t rows;
  *count = 0;
  TRY(db_select(d, query, memory, sizeof **winners, read_winner, (void *)winners, &rows));
  for (size_t i = 0; i < rows; i++) {
    if ((*winners)[i].variant) (*winners)[(*count)++] = (*winners)[i];
  }
  return KW_OK;
}
