// Inside the database layer: the connection, statements and transactions.
#ifndef KWHET_DB_CONNECTION_H
#define KWHET_DB_CONNECTION_H

#include <sqlite3.h>

#include "db/db.h"

struct db {
  sqlite3 *sqlite;  // NULL if there is no file to read
  char *path;
};

// Step i takes a database from version i to version i + 1.
typedef struct {
  const char *const *steps;
  int version;
} db_schema;

extern const db_schema db_current_schema;

// db_open, for any schema.
kw_status db_open_as(const char *path, db_mode mode, int patience_ms, const db_schema *schema,
                     db **out);

// Describes the connection's last SQLite error, and returns the status for it.
kw_status db_failure(const db *d);

typedef struct {
  const char *text;  // if NULL, the value is `number`, or SQL's NULL if that is NaN
  double number;
} db_value;

#define DB_TEXT(string) \
  { (string), __builtin_nan("") }
#define DB_NUMBER(value) \
  { NULL, (double)(value) }
#define DB_POSITIVE(value) \
  { NULL, (value) > 0 ? (value) : __builtin_nan("") }

typedef struct {
  const char *sql;
  const db_value *values;  // for ?1, ?2 and so on; any beyond the last in `sql` are ignored
  size_t value_count;
} db_query;

typedef void db_row_reader(sqlite3_stmt *row, arena *memory, void *element);

kw_status db_run(db *d, db_query query);
// Runs a query and makes an array of its rows, in `memory`.
kw_status db_select(db *d, db_query query, arena *memory, size_t element_size, db_row_reader *read,
                    void *array_out, size_t *count);
// A copy of a text column; "" for SQL's NULL.
const char *db_column(sqlite3_stmt *row, int column, arena *memory);

kw_status db_begin(db *d);
// Commits if `status` is KW_OK, else rolls back.
kw_status db_end(db *d, kw_status status);

// The values ?1 to ?7 of every query about one problem, and the id that they select.
#define DB_PROBLEM_VALUES(p)                                                                    \
  DB_TEXT((p)->device_id), DB_TEXT((p)->driver), DB_TEXT((p)->kernel), DB_NUMBER((p)->builtin), \
      DB_TEXT((p)->shape), DB_TEXT((p)->device), DB_TEXT((p)->shape_json)
#define DB_PROBLEM_ID                                                             \
  "(SELECT id FROM problem WHERE device_id = ?1 AND driver = ?2 AND kernel = ?3 " \
  "AND builtin = ?4 AND shape = ?5)"

kw_status db_add_problem(db *d, const db_problem *problem);
kw_status db_put_template(db *d, const char *name, const named_text *files, size_t count);

#endif
