// Finding, opening and migrating the database file.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "db/connection.h"

static const char application_id[4] = {'k', 'w', 'h', 't'};
#define APPLICATION_ID 0x6b776874

kw_status db_resolve_path(const char *given, text *path) {
  const char *chosen = getenv("KWHET_DB"), *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
  if (given && !*given) return FAIL(KW_INVALID, "the database's path is empty");
  if (given || (chosen && *chosen)) {
    text_add(path, given ? given : chosen);
  } else if (data && *data == '/') {
    text_printf(path, "%s/kwhet/kwhet.db", data);
  } else if (home && *home) {
    text_printf(path, "%s/.local/share/kwhet/kwhet.db", home);
  } else {
    return FAIL(KW_DATABASE, "there is no place for the database: set KWHET_DB or HOME");
  }
  return path->failed ? FAIL_MEMORY() : KW_OK;
}

static kw_status run(db *d, const char *sql) {
  return sqlite3_exec(d->sqlite, sql, NULL, NULL, NULL) == SQLITE_OK ? KW_OK : db_failure(d);
}

static kw_status refuse_foreign(const db *d) {
  return FAIL(KW_DATABASE, "%s is not a kwhet database, and is left as it is", d->path);
}

// Even reading a foreign file through SQL can change it, by recovering its journal or WAL. This
// uses SQLite's own descriptor, because closing another would drop the process's locks on the file.
static kw_status check_header(db *d) {
  sqlite3_file *file = NULL;
  sqlite3_int64 size = 0;
  char id[sizeof application_id];
  sqlite3_file_control(d->sqlite, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
  if (!file || !file->pMethods || file->pMethods->xFileSize(file, &size) || size == 0) return KW_OK;
  const bool ours = file->pMethods->xRead(file, id, sizeof id, 68) == SQLITE_OK &&
                    !memcmp(id, application_id, sizeof id);
  // A database with no tables, as `sqlite3 FILE vacuum` makes, is one page and belongs to no one.
  const bool blank = size == 4096 && !memcmp(id, "\0\0\0\0", sizeof id);
  return ours || blank ? KW_OK : refuse_foreign(d);
}

static void read_integer(sqlite3_stmt *row, arena *memory, void *element) {
  (void)memory;
  *(int *)element = sqlite3_column_int(row, 0);
}

static kw_status read_version(db *d, const db_schema *schema, int *version) {
  arena memory = {0};
  int *rows;
  size_t count;
  const db_query query = {.sql = "PRAGMA user_version"};
  const kw_status status = db_select(d, query, &memory, sizeof *rows, read_integer, &rows, &count);
  *version = !status && count ? rows[0] : 0;
  arena_free(&memory);
  if (status) return status;
  if (*version < 0) return refuse_foreign(d);
  if (*version <= schema->version) return KW_OK;
  return FAIL(KW_DATABASE,
              "%s is from a newer kwhet: its format is %d, and this one reads up to %d", d->path,
              *version, schema->version);
}

// All steps are one transaction. Writing the version even when it is current proves, before any
// tuning, that the file and its folder can be written.
static kw_status migrate(db *d, const db_schema *schema) {
  TRY(db_begin(d));
  int version;
  kw_status status = read_version(d, schema, &version);
  for (; !status && version < schema->version; version++) status = run(d, schema->steps[version]);
  char stamp[96];
  snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
           APPLICATION_ID, schema->version);
  return db_end(d, status ? status : run(d, stamp));
}

// A reader never changes the file, so it migrates a copy in memory.
static kw_status migrate_copy(db *d, const db_schema *schema) {
  sqlite3 *file = d->sqlite;
  int result = sqlite3_open(":memory:", &d->sqlite);
  sqlite3_backup *copy = result ? NULL : sqlite3_backup_init(d->sqlite, "main", file, "main");
  result = copy ? sqlite3_backup_step(copy, -1) : SQLITE_NOMEM;
  sqlite3_backup_finish(copy);
  sqlite3_close(file);
  if (result != SQLITE_DONE) return FAIL(KW_DATABASE, "%s: %s", d->path, sqlite3_errstr(result));
  return migrate(d, schema);
}

static kw_status prepare_reader(db *d, const db_schema *schema) {
  int version;
  TRY(read_version(d, schema, &version));
  if (version == 0) {
    sqlite3_close(d->sqlite);
    d->sqlite = NULL;
    return KW_OK;
  }
  if (version < schema->version) TRY(migrate_copy(d, schema));
  return run(d, "PRAGMA query_only = 1");
}

static kw_status connect(db *d, db_mode mode, int patience_ms, const db_schema *schema) {
  struct stat facts;
  const bool exists = stat(d->path, &facts) == 0;
  if (exists && !S_ISREG(facts.st_mode)) {
    return FAIL(KW_DATABASE, "the database %s is not a regular file", d->path);
  }
  if (!exists && mode == DB_READ) return KW_OK;
  if (!exists && file_make_parents(d->path)) {
    return FAIL(KW_DATABASE, "cannot write the database %s: %s", d->path, error_text());
  }
  // A reader asks for write access so that SQLite can roll back a killed writer's journal. On a
  // protected file it gets read access. The "./" keeps "file:" and ":memory:" plain names.
  const int flags = SQLITE_OPEN_READWRITE | (mode == DB_WRITE ? SQLITE_OPEN_CREATE : 0);
  char *name = sqlite3_mprintf("%s%s", d->path[0] == '/' ? "" : "./", d->path);
  const int result = name ? sqlite3_open_v2(name, &d->sqlite, flags, NULL) : SQLITE_NOMEM;
  sqlite3_free(name);
  if (result != SQLITE_OK) return db_failure(d);
  sqlite3_busy_timeout(d->sqlite, patience_ms);
  TRY(check_header(d));
  return mode == DB_WRITE ? migrate(d, schema) : prepare_reader(d, schema);
}

kw_status db_open_as(const char *path, db_mode mode, int patience_ms, const db_schema *schema,
                     db **out) {
  db *d = calloc(1, sizeof *d);
  if (d) d->path = strdup(path);
  const kw_status status = d && d->path ? connect(d, mode, patience_ms, schema) : FAIL_MEMORY();
  if (status) db_close(d);
  *out = status ? NULL : d;
  return status;
}

kw_status db_open(const char *path, db_mode mode, int patience_ms, db **out) {
  return db_open_as(path, mode, patience_ms, &db_current_schema, out);
}

void db_close(db *d) {
  if (!d) return;
  sqlite3_close(d->sqlite);
  free(d->path);
  free(d);
}

void db_set_patience(db *d, int patience_ms) {
  if (d->sqlite) sqlite3_busy_timeout(d->sqlite, patience_ms);
}

bool db_exists(const db *d) {
  return d->sqlite != NULL;
}
