// Users' templates, stored with the files that they need.
#include <string.h>

#include "base/hash.h"
#include "db/connection.h"

static hash_name checksum(const named_text *file) {
  return hash_to_name(hash_string(hash_string(0, file->name), file->content));
}

kw_status db_put_template(db *d, const char *name, const named_text *files, size_t count) {
  const db_value key[] = {DB_TEXT(name)};
  TRY(db_run(d, (db_query){"DELETE FROM template_file WHERE template = ?1", key, 1}));
  for (size_t i = 0; i < count; i++) {
    static const char sql[] =
        "INSERT INTO template_file (template, position, name, content, checksum)"
        " VALUES (?1, ?2, ?3, ?4, ?5)";
    const hash_name sum = checksum(&files[i]);
    const db_value values[] = {DB_TEXT(name), DB_NUMBER(i), DB_TEXT(files[i].name),
                               DB_TEXT(files[i].content), DB_TEXT(sum.hex)};
    TRY(db_run(d, (db_query){sql, values, COUNT_OF(values)}));
  }
  return KW_OK;
}

// A file that fails its checksum gets no content.
static void read_file(sqlite3_stmt *row, arena *memory, void *element) {
  named_text *file = element;
  *file = (named_text){db_column(row, 0, memory), db_column(row, 1, memory)};
  const hash_name sum = checksum(file);
  if (strcmp(sum.hex, db_column(row, 2, memory)) != 0) file->content = NULL;
}

kw_status db_template(db *d, const char *name, arena *memory, named_text **files, size_t *count) {
  const db_value key[] = {DB_TEXT(name)};
  const db_query query = {
      "SELECT name, content, checksum FROM template_file WHERE template = ?1 ORDER BY position",
      key, 1};
  TRY(db_select(d, query, memory, sizeof **files, read_file, (void *)files, count));
  for (size_t i = 0; i < *count; i++) {
    if (!(*files)[i].content) {
      return FAIL(KW_TEMPLATE, "the template '%s' in %s is damaged; tune its file again", name,
                  d->path);
    }
  }
  return KW_OK;
}

static void read_name(sqlite3_stmt *row, arena *memory, void *element) {
  *(const char **)element = db_column(row, 0, memory);
}

kw_status db_template_names(db *d, arena *memory, const char ***names, size_t *count) {
  const db_query query = {.sql = "SELECT DISTINCT template FROM template_file ORDER BY template"};
  return db_select(d, query, memory, sizeof **names, read_name, (void *)names, count);
}
