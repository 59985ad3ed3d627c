// Inside the database layer: the connection, and statements.
#ifndef KWHET_DB_CONNECTION_H
#define KWHET_DB_CONNECTION_H

#include <sqlite3.h>

#include "db/db.h"

enum { STATEMENTS_KEPT = 16 };

struct db {
  sqlite3 *sqlite;  // NULL if there is no file to read
  char *path;
  bool may_skip_locks;  // opened with DB_SERVE, and db_skip_locks has not been called yet
  int depth;            // of transactions
  uint64_t file_stamp;
  uint32_t commits;
  struct {
    const char *sql;
    sqlite3_stmt *statement;
  } kept[STATEMENTS_KEPT];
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
// Replaces the connection with one that neither takes locks nor looks for a journal.
kw_status db_skip_locks(db *d);
void db_disconnect(db *d);

// Describes the connection's last SQLite error, and returns the status for it.
kw_status db_failure(const db *d);

typedef struct {
  const char *text;  // if NULL, the value is `number`, or SQL's NULL if that is NaN
  double number;
  size_t blob_size;  // if not 0, `text` holds that many bytes of any kind
} db_value;

#define DB_TEXT(string) \
  { (string), __builtin_nan(""), 0 }
#define DB_NUMBER(value) \
  { NULL, (double)(value), 0 }
#define DB_POSITIVE(value) \
  { NULL, (value) > 0 ? (value) : __builtin_nan(""), 0 }

typedef struct {
  const char *sql;         // a constant, since statements are kept by its address
  const db_value *values;  // for ?1, ?2 and so on; any beyond the last in `sql` are ignored
  size_t value_count;
} db_query;

typedef kw_status db_row_visitor(sqlite3_stmt *row, void *context);
typedef void db_row_reader(sqlite3_stmt *row, arena *memory, void *element);

kw_status db_run(db *d, db_query query);
// Runs statements that take no values.
kw_status db_script(db *d, const char *sql);
kw_status db_visit(db *d, db_query query, db_row_visitor *visit, void *context);
// Runs a query and makes an array of its rows, in `memory`.
kw_status db_select(db *d, db_query query, arena *memory, size_t element_size, db_row_reader *read,
                    void *array_out, size_t *count);
// A copy of a text column; "" for SQL's NULL.
const char *db_column(sqlite3_stmt *row, int column, arena *memory);

#define DB_NOW "strftime('%Y-%m-%dT%H:%M:%SZ', 'now')"

// The values ?1 to ?7 of every query about one problem, and the id that they select.
#define DB_PROBLEM_VALUES(p)                                                                    \
  DB_TEXT((p)->device_id), DB_TEXT((p)->driver), DB_TEXT((p)->kernel), DB_NUMBER((p)->builtin), \
      DB_TEXT((p)->shape), DB_TEXT((p)->device), DB_TEXT((p)->shape_json)
#define DB_PROBLEM_ID                                                             \
  "(SELECT id FROM problem WHERE device_id = ?1 AND driver = ?2 AND kernel = ?3 " \
  "AND builtin = ?4 AND shape = ?5)"

// The values ?1 to ?3 of a filter, and the condition that they make.
#define DB_FILTER_VALUES(f) DB_TEXT((f)->kernel), DB_TEXT((f)->device_id), DB_TEXT((f)->driver)
#define DB_FILTER                                                   \
  " (?1 IS NULL OR kernel = ?1) AND (?2 IS NULL OR device_id = ?2)" \
  " AND (?3 IS NULL OR driver = ?3)"

#define DB_IN_ORDER " ORDER BY device, device_id, driver, kernel, p.id"

// The first columns of a trial or a winner. The reader returns how many there are.
#define DB_PROBLEM_COLUMNS "device_id, device, driver, kernel, shape, shape_json, builtin"
int db_read_problem(sqlite3_stmt *row, arena *memory, db_problem *problem);
kw_status db_add_problem(db *d, const db_problem *problem);

#define DB_WINNER_COLUMNS                                                       \
  DB_PROBLEM_COLUMNS                                                            \
  ", variant, config, conditions, tuned_at, edition, basis, reach, ms, spread," \
  " default_ms, reference_ms, flops, bytes"
int db_read_winner(sqlite3_stmt *row, arena *memory, db_winner *winner);

#endif
