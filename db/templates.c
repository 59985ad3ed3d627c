// Users' templates, stored with the files that they need.
#include <string.h>

#include "base/hash.h"
#include "db/connection.h"

static hash_name checksum(const named_text *file) {
  return hash_to_name(hash_string(hash_string(0, file->name), file->content));
}

// A file that fails its checksum gets no content.
static void read_file(sqlite3_stmt *row, arena *memory, void *element) {
  named_text *file = element;
  *file = (named_text){db_column(row, 0, memory), db_column(row, 1, memory)};
  const hash_name sum = checksum(file);
  if (strcmp(sum.hex, db_column(row, 2, memory)) != 0) file->content = NULL;
}

static void read_name(sqlite3_stmt *row, arena *memory, void *element) {
  *(const char **)element = db_column(row, 0, memory);
}

kw_status db_find_template(db *d, const char *name, arena *memory, db_template *out) {
  static const char files_sql[] =
      "SELECT name, content, checksum FROM template_file WHERE template = ?1 ORDER BY position";
  static const char time_sql[] = "SELECT max(stored_at) FROM template_file WHERE template = ?1";
  const db_value key[] = {DB_TEXT(name)};
  const char **times;
  size_t count;
  *out = (db_template){.name = name, .stored_at = ""};
  TRY(db_select(d, (db_query){files_sql, key, 1}, memory, sizeof *out->files, read_file,
                (void *)&out->files, &out->count));
  for (size_t i = 0; i < out->count; i++) {
    if (!out->files[i].content) {
      return FAIL(KW_TEMPLATE, "the template '%s' in %s is damaged; tune its file again", name,
                  d->path);
    }
  }
  if (out->count == 0) return KW_OK;
  TRY(db_select(d, (db_query){time_sql, key, 1}, memory, sizeof *times, read_name, (void *)&times,
                &count));
  if (count) out->stored_at = times[0];
  return KW_OK;
}

bool db_same_files(const db_template *a, const db_template *b) {
  bool same = a->count == b->count;
  for (size_t i = 0; same && i < a->count; i++) {
    same = !strcmp(a->files[i].name, b->files[i].name) &&
           !strcmp(a->files[i].content, b->files[i].content);
  }
  return same;
}

static bool is_stored(db *d, const db_template *t) {
  arena memory = {0};
  db_template old;
  const bool same = !db_find_template(d, t->name, &memory, &old) && db_same_files(&old, t);
  arena_free(&memory);
  return same;
}

static kw_status replace(db *d, const db_template *t) {
  const db_value key[] = {DB_TEXT(t->name)};
  TRY(db_run(d, (db_query){"DELETE FROM template_file WHERE template = ?1", key, 1}));
  for (size_t i = 0; i < t->count; i++) {
    static const char sql[] =
        "INSERT INTO template_file (template, position, name, content, checksum, stored_at)"
        " VALUES (?1, ?2, ?3, ?4, ?5, coalesce(?6, " DB_NOW "))";
    const hash_name sum = checksum(&t->files[i]);
    const db_value values[] = {DB_TEXT(t->name),          DB_NUMBER(i),
                               DB_TEXT(t->files[i].name), DB_TEXT(t->files[i].content),
                               DB_TEXT(sum.hex),          DB_TEXT(t->stored_at)};
    TRY(db_run(d, (db_query){sql, values, COUNT_OF(values)}));
  }
  return KW_OK;
}

kw_status db_put_template(db *d, const db_template *stored) {
  TRY(db_begin(d));
  return db_end(d, !stored->stored_at && is_stored(d, stored) ? KW_OK : replace(d, stored));
}

kw_status db_template_names(db *d, arena *memory, const char ***names, size_t *count) {
  const db_query query = {.sql = "SELECT DISTINCT template FROM template_file ORDER BY template"};
  return db_select(d, query, memory, sizeof **names, read_name, (void *)names, count);
}
