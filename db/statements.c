// Running SQL: binding values, collecting rows, transactions, and SQLite's errors in plain words.
#include <math.h>
#include <string.h>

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
                  system ? strerror(system) : reason);
    case SQLITE_IOERR:
      return FAIL(KW_DATABASE, "cannot read or write the database %s: %s; is the disk full?",
                  d->path, system ? strerror(system) : reason);
    default:
      return FAIL(KW_DATABASE, "the database %s: %s", d->path, reason);
  }
}

static int bind(sqlite3_stmt *statement, int index, db_value value) {
  if (value.text) return sqlite3_bind_text(statement, index, value.text, -1, SQLITE_STATIC);
  if (isnan(value.number)) return sqlite3_bind_null(statement, index);
  return sqlite3_bind_double(statement, index, value.number);
}

// Returns SQLite's code for the first step.
static int start(db *d, db_query query, sqlite3_stmt **statement) {
  int result = sqlite3_prepare_v2(d->sqlite, query.sql, -1, statement, NULL);
  const size_t used = (size_t)sqlite3_bind_parameter_count(*statement);
  for (size_t i = 0; i < used && i < query.value_count && result == SQLITE_OK; i++) {
    result = bind(*statement, (int)i + 1, query.values[i]);
  }
  return result == SQLITE_OK ? sqlite3_step(*statement) : result;
}

kw_status db_run(db *d, db_query query) {
  sqlite3_stmt *statement = NULL;
  const kw_status status = start(d, query, &statement) == SQLITE_DONE ? KW_OK : db_failure(d);
  sqlite3_finalize(statement);
  return status;
}

kw_status db_select(db *d, db_query query, arena *memory, size_t element_size, db_row_reader *read,
                    void *array_out, size_t *count) {
  sqlite3_stmt *statement = NULL;
  char *array = NULL;
  size_t capacity = 0;
  int result = d->sqlite ? start(d, query, &statement) : SQLITE_DONE;
  for (*count = 0; result == SQLITE_ROW; result = sqlite3_step(statement)) {
    if (*count == capacity) {
      capacity = 4 * capacity + 4;
      char *larger = arena_alloc(memory, capacity, element_size);
      if (!larger) break;
      if (array) memcpy(larger, array, *count * element_size);
      array = larger;
    }
    read(statement, memory, array + (*count)++ * element_size);
  }
  const kw_status status = memory->failed          ? FAIL_MEMORY()
                           : result == SQLITE_DONE ? KW_OK
                                                   : db_failure(d);
  sqlite3_finalize(statement);
  memcpy(array_out, (void *)&array, sizeof array);
  if (status) *count = 0;
  return status;
}

const char *db_column(sqlite3_stmt *row, int column, arena *memory) {
  const char *copy = arena_string(memory, (const char *)sqlite3_column_text(row, column));
  return copy ? copy : "";
}

kw_status db_begin(db *d) {
  return db_run(d, (db_query){.sql = "BEGIN IMMEDIATE"});
}

kw_status db_end(db *d, kw_status status) {
  if (!status) status = db_run(d, (db_query){.sql = "COMMIT"});
  if (status) sqlite3_exec(d->sqlite, "ROLLBACK", NULL, NULL, NULL);
  return status;
}
