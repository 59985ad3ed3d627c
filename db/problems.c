// Problems: what was tuned, and where. Trials, winners and binaries each belong to one.
#include "db/connection.h"

#include <string.h>

// If two machines describe one problem differently, the result does not depend on which is added
// first. The longer `shape_json` is kept, since it includes any shape key added to the template.
kw_status db_add_problem(db *d, const db_problem *problem) {
  static const char sql[] =
      "INSERT INTO problem (device_id, driver, kernel, builtin, shape, device, shape_json)"
      " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)"
      " ON CONFLICT (kernel, device_id, driver, builtin, shape) DO UPDATE SET"
      " device = min(device, ?6),"
      " shape_json = CASE WHEN (length(?7), ?7) > (length(shape_json), shape_json)"
      " THEN ?7 ELSE shape_json END"
      " WHERE device != ?6 OR shape_json != ?7";
  const db_value values[] = {DB_PROBLEM_VALUES(problem)};
  return db_run(d, (db_query){sql, values, COUNT_OF(values)});
}

int db_read_problem(sqlite3_stmt *row, arena *memory, db_problem *p) {
  const char **const texts[] = {&p->device_id, &p->device, &p->driver,
                                &p->kernel,    &p->shape,  &p->shape_json};
  int column = 0;
  for (size_t i = 0; i < COUNT_OF(texts); i++) *texts[i] = db_column(row, column++, memory);
  p->builtin = sqlite3_column_int(row, column++) != 0;
  return column;
}

static void read_problem(sqlite3_stmt *row, arena *memory, void *element) {
  db_read_problem(row, memory, element);
}

kw_status db_problems(db *d, const db_filter *filter, arena *memory, db_problem **problems,
                      size_t *count) {
  static const char sql[] =
      "SELECT " DB_PROBLEM_COLUMNS " FROM problem p WHERE" DB_FILTER DB_IN_ORDER;
  const db_value values[] = {DB_FILTER_VALUES(filter)};
  return db_select(d, (db_query){sql, values, COUNT_OF(values)}, memory, sizeof **problems,
                   read_problem, (void *)problems, count);
}

static kw_status note_row(sqlite3_stmt *row, void *context) {
  (void)row;
  *(bool *)context = true;
  return KW_OK;
}

kw_status db_knows_kernel(db *d, const char *kernel, bool *known) {
  static const char sql[] = "SELECT 1 FROM problem WHERE kernel = ?1 LIMIT 1";
  *known = false;
  return db_visit(d, (db_query){sql, (db_value[]){DB_TEXT(kernel)}, 1}, note_row, known);
}

int db_problem_order(const db_problem *a, const db_problem *b) {
  int order = strcmp(a->kernel, b->kernel);
  if (!order) order = strcmp(a->device_id, b->device_id);
  if (!order) order = strcmp(a->driver, b->driver);
  if (!order) order = a->builtin - b->builtin;
  return order ? order : strcmp(a->shape, b->shape);
}
