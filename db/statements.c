// Running SQL: binding values, collecting rows, transactions, and SQLite's errors in plain words.
#include <math.h>
#include <string.h>

#include "base/os/system.h"
#include "db/connection.h"

kw_status db_failure(const db *d) {
  const int code = sqlite3_errcode(d->sqlite), system = sqlite3_system_errno(d->sqlite);
  const char *reason = sqlite3_errmsg(d->sqlite);
  switch (code) {
    case SQLITE_NOMEM:
      return FAIL_MEMORY();
    case SQLITE_FULL:
      return FAIL(KW_DATABASE, "cannot write the database %s: the disk is full", d->path);
    case SQLITE_READONLY:
      return FAIL(KW_DATABASE, "cannot write the database %s: it or its folder is read-only",
                  d->path);
    case SQLITE_BUSY:
      return FAIL(KW_DATABASE, "the database %s is locked by another process", d->path);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      return FAIL(KW_DATABASE, "the database %s is damaged: %s", d->path, reason);
    case SQLITE_CANTOPEN:
      return FAIL(KW_DATABASE, "cannot open the database %s: %s", d->path,
                  system ? system_error_text(system) : reason);
    case SQLITE_IOERR:
      return FAIL(KW_DATABASE, "cannot read or write the database %s: %s; is the disk full?",
                  d->path, system ? system_error_text(system) : reason);
    default:
      return FAIL(KW_DATABASE, "the database %s: %s", d->path, reason);
  }
}

static int bind(sqlite3_stmt *statement, int index, db_value value) {
  if (value.blob_size)
    return sqlite3_bind_blob64(statement, index, value.text, value.blob_size, SQLITE_STATIC);
  if (value.text) return sqlite3_bind_text(statement, index, value.text, -1, SQLITE_STATIC);
  if (isnan(value.number)) return sqlite3_bind_null(statement, index);
  return sqlite3_bind_double(statement, index, value.number);
}

// A cached statement is taken out of the cache while it is in use.
static int prepare(db *d, const char *sql, sqlite3_stmt **statement) {
  for (size_t i = 0; i < STATEMENTS_KEPT; i++) {
    if (d->kept[i].sql != sql) continue;
    *statement = d->kept[i].statement;
    d->kept[i].sql = NULL;
    return SQLITE_OK;
  }
  return sqlite3_prepare_v2(d->sqlite, sql, -1, statement, NULL);
}

static void put_away(db *d, const char *sql, sqlite3_stmt *statement) {
  for (size_t i = 0; statement && i < STATEMENTS_KEPT; i++) {
    if (d->kept[i].sql) continue;
    sqlite3_reset(statement);
    d->kept[i].sql = sql;
    d->kept[i].statement = statement;
    return;
  }
  sqlite3_finalize(statement);
}

void db_disconnect(db *d) {
  for (size_t i = 0; i < STATEMENTS_KEPT; i++) {
    if (d->kept[i].sql) sqlite3_finalize(d->kept[i].statement);
    d->kept[i].sql = NULL;
  }
  sqlite3_close(d->sqlite);
  d->sqlite = NULL;
}

// Returns SQLite's code for the first step.
static int start(db *d, db_query query, sqlite3_stmt **statement) {
  int result = prepare(d, query.sql, statement);
  const size_t used = (size_t)sqlite3_bind_parameter_count(*statement);
  for (size_t i = 0; i < used && i < query.value_count && result == SQLITE_OK; i++) {
    result = bind(*statement, (int)i + 1, query.values[i]);
  }
  return result == SQLITE_OK ? sqlite3_step(*statement) : result;
}

// A writer holds the lock, or a killed one left a journal that this process may not roll back.
static bool is_blocked(int result) {
  return result == SQLITE_BUSY || result == SQLITE_READONLY || result == SQLITE_CANTOPEN ||
         result == SQLITE_IOERR;
}

kw_status db_visit(db *d, db_query query, db_row_visitor *visit, void *context) {
  sqlite3_stmt *statement = NULL;
  int result = d->sqlite ? start(d, query, &statement) : SQLITE_DONE;
  if (d->may_skip_locks && is_blocked(result)) {
    sqlite3_finalize(statement);
    statement = NULL;
    TRY(db_skip_locks(d));
    result = start(d, query, &statement);
  }
  kw_status status = KW_OK;
  while (result == SQLITE_ROW && !status) {
    status = visit ? visit(statement, context) : KW_OK;
    if (!status) result = sqlite3_step(statement);
  }
  if (!status && result != SQLITE_DONE) status = db_failure(d);
  put_away(d, query.sql, statement);
  return status;
}

kw_status db_run(db *d, db_query query) {
  return db_visit(d, query, NULL, NULL);
}

kw_status db_script(db *d, const char *sql) {
  return sqlite3_exec(d->sqlite, sql, NULL, NULL, NULL) == SQLITE_OK ? KW_OK : db_failure(d);
}

typedef struct {
  arena *memory;
  db_row_reader *read;
  char *array;
  size_t element_size, count, capacity;
} collection;

static kw_status collect(sqlite3_stmt *row, void *context) {
  collection *c = context;
  if (c->count == c->capacity) {
    c->capacity = 4 * c->capacity + 4;
    char *larger = arena_alloc(c->memory, c->capacity, c->element_size);
    if (!larger) return FAIL_MEMORY();
    if (c->array) memcpy(larger, c->array, c->count * c->element_size);
    c->array = larger;
  }
  c->read(row, c->memory, c->array + c->count++ * c->element_size);
  return c->memory->failed ? FAIL_MEMORY() : KW_OK;
}

kw_status db_select(db *d, db_query query, arena *memory, size_t element_size, db_row_reader *read,
                    void *array_out, size_t *count) {
  collection c = {.memory = memory, .read = read, .element_size = element_size};
  const kw_status status = db_visit(d, query, collect, &c);
  memcpy(array_out, (void *)&c.array, sizeof c.array);
  *count = status ? 0 : c.count;
  return status;
}

const char *db_column(sqlite3_stmt *row, int column, arena *memory) {
  const bool is_null = sqlite3_column_type(row, column) == SQLITE_NULL;
  const char *value = (const char *)sqlite3_column_text(row, column);
  memory->failed |= !value && !is_null && sqlite3_errcode(sqlite3_db_handle(row)) == SQLITE_NOMEM;
  const char *copy = arena_string(memory, value);
  return copy ? copy : "";
}

kw_status db_begin(db *d) {
  if (d->depth == 0) TRY(db_run(d, (db_query){.sql = "BEGIN IMMEDIATE"}));
  d->depth++;
  return KW_OK;
}

kw_status db_end(db *d, kw_status status) {
  if (--d->depth > 0) return status;
  if (!status) status = db_run(d, (db_query){.sql = "COMMIT"});
  if (status) sqlite3_exec(d->sqlite, "ROLLBACK", NULL, NULL, NULL);
  return status;
}
