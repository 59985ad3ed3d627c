// Finding, opening and migrating the database file.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/file.h"
#include "base/os/native.h"
#include "base/os/path.h"
#include "base/os/system.h"
#include "db/connection.h"

static const char application_id[4] = {'k', 'w', 'h', 't'};
#define APPLICATION_ID 0x6b776874

kw_status db_resolve_path(const char *given, text *path) {
  const char *chosen = system_trusted_variable("KWHET_DB");
  if (given && !*given) return FAIL(KW_INVALID, "the database's path is empty");
  if (given || (chosen && *chosen)) {
    text_add(path, given ? given : chosen);
  } else if (path_add_data_folder(path)) {
    text_add(path, "/kwhet/kwhet.db");
  } else {
    return FAIL(KW_DATABASE,
                "there is no place for the database: set KWHET_DB or " OS_HOME_VARIABLE);
  }
  return path->failed ? FAIL_MEMORY() : KW_OK;
}

static kw_status refuse_foreign(const db *d) {
  return FAIL(KW_DATABASE, "%s is not a kwhet database, and is left as it is", d->path);
}

// This uses SQLite's own descriptor, because closing another would drop the process's locks on the
// file. NULL if the database is in memory.
static sqlite3_file *file_of(const db *d) {
  sqlite3_file *file = NULL;
  if (d->sqlite) sqlite3_file_control(d->sqlite, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
  return file && file->pMethods ? file : NULL;
}

// Even reading a foreign file through SQL can change it, by recovering its journal or WAL.
static kw_status check_header(db *d) {
  sqlite3_file *file = file_of(d);
  sqlite3_int64 size = 0;
  char id[sizeof application_id];
  if (!file || file->pMethods->xFileSize(file, &size) || size == 0) return KW_OK;
  const bool ours = file->pMethods->xRead(file, id, sizeof id, 68) == SQLITE_OK &&
                    !memcmp(id, application_id, sizeof id);
  // An empty database, as `sqlite3 FILE vacuum` makes, is one page with no application id.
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
  for (; !status && version < schema->version; version++)
    status = db_script(d, schema->steps[version]);
  char stamp[96];
  snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
           APPLICATION_ID, schema->version);
  return db_end(d, status ? status : db_script(d, stamp));
}

// Replaces the connection with one to a copy, which SQLite knows by the name `place`.
static kw_status move_to_copy(db *d, const char *place) {
  sqlite3 *copy;
  int result = sqlite3_open(place, &copy);
  if (!result && d->sqlite) {
    sqlite3_backup *backup = sqlite3_backup_init(copy, "main", d->sqlite, "main");
    result = backup ? sqlite3_backup_step(backup, -1) : SQLITE_NOMEM;
    sqlite3_backup_finish(backup);
  }
  db_disconnect(d);
  d->sqlite = copy;
  d->may_skip_locks = false;
  if (result == SQLITE_OK || result == SQLITE_DONE) return KW_OK;
  return FAIL(KW_DATABASE, "cannot read the database %s: %s", d->path, sqlite3_errstr(result));
}

static kw_status prepare_reader(db *d, const db_schema *schema) {
  int version;
  TRY(read_version(d, schema, &version));
  if (version == 0) {
    db_disconnect(d);
    return KW_OK;
  }
  // A reader never changes the file, so it migrates a copy.
  if (version < schema->version) {
    TRY(move_to_copy(d, ":memory:"));
    TRY(migrate(d, schema));
  }
  return db_script(d, "PRAGMA query_only = 1");
}

kw_status db_skip_locks(db *d) {
  text uri = {0};
  text_add(&uri, *d->path == '/' ? "file://" : path_is_absolute(d->path) ? "file:" : "file:./");
  for (const char *at = d->path; *at; at++)
    text_printf(&uri, strchr("%?#", *at) ? "%%%02x" : "%c", *at);
  text_add(&uri, "?immutable=1");
  if (uri.failed) {
    text_free(&uri);
    return FAIL_MEMORY();
  }
  db_disconnect(d);
  d->may_skip_locks = false;
  const int result =
      sqlite3_open_v2(uri.data, &d->sqlite, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL);
  text_free(&uri);
  return result == SQLITE_OK ? KW_OK : db_failure(d);
}

// SQLite's commit counter detects a change even within one tick of the file system's clock.
static uint32_t count_commits(const db *d, uint32_t if_unknown) {
  sqlite3_file *file = file_of(d);
  uint32_t count;
  return file && !file->pMethods->xRead(file, &count, sizeof count, 24) ? count : if_unknown;
}

bool db_has_changed(const db *d) {
  return file_inspect(d->path).stamp != d->file_stamp || count_commits(d, d->commits) != d->commits;
}

static kw_status connect(db *d, db_mode mode, int patience_ms, const db_schema *schema) {
  const file_facts facts = file_inspect(d->path);
  d->file_stamp = facts.stamp;
  d->may_skip_locks = mode == DB_SERVE;
  const bool exists = facts.kind != FILE_ABSENT;
  if (exists && facts.kind != FILE_REGULAR) {
    return FAIL(KW_DATABASE, "the database %s is not a regular file", d->path);
  }
  if (!exists && mode != DB_WRITE) return KW_OK;
  if (!exists && file_make_parents(d->path)) {
    return FAIL(KW_DATABASE, "cannot write the database %s: %s", d->path, error_text());
  }
  // A reader asks for write access so that SQLite can roll back a killed writer's journal. On a
  // protected file it gets read access. The "./" keeps "file:" and ":memory:" plain names.
  const int flags = SQLITE_OPEN_READWRITE | (mode == DB_WRITE ? SQLITE_OPEN_CREATE : 0);
  char *name = sqlite3_mprintf("%s%s", path_is_absolute(d->path) ? "" : "./", d->path);
  const int result = name ? sqlite3_open_v2(name, &d->sqlite, flags, NULL) : SQLITE_NOMEM;
  sqlite3_free(name);
  if (result != SQLITE_OK) return db_failure(d);
  sqlite3_busy_timeout(d->sqlite, patience_ms);
  TRY(check_header(d));
  d->commits = count_commits(d, 0);
  return mode == DB_WRITE ? migrate(d, schema) : prepare_reader(d, schema);
}

static db *create(const char *path) {
  db *d = calloc(1, sizeof *d);
  if (d && (d->path = strdup(path))) return d;
  free(d);
  return NULL;
}

static kw_status hand_over(db *d, kw_status status, db **out) {
  if (status) db_close(d);
  *out = status ? NULL : d;
  return status;
}

kw_status db_open_as(const char *path, db_mode mode, int patience_ms, const db_schema *schema,
                     db **out) {
  db *d = create(path);
  return hand_over(d, d ? connect(d, mode, patience_ms, schema) : FAIL_MEMORY(), out);
}

kw_status db_open(const char *path, db_mode mode, int patience_ms, db **out) {
  return db_open_as(path, mode, patience_ms, &db_current_schema, out);
}

static kw_status make_temporary(db *d) {
  TRY(move_to_copy(d, ""));
  return migrate(d, &db_current_schema);
}

kw_status db_open_temporary(const char *name, db **out) {
  db *d = create(name);
  return hand_over(d, d ? make_temporary(d) : FAIL_MEMORY(), out);
}

kw_status db_open_snapshot(const char *path, int patience_ms, db **out) {
  TRY(db_open(path, DB_READ, patience_ms, out));
  return hand_over(*out, make_temporary(*out), out);
}

void db_close(db *d) {
  if (!d) return;
  db_disconnect(d);
  free(d->path);
  free(d);
}
