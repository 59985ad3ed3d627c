// The sources that programs' own binaries were made from.
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "db/connection.h"

static hash_name checksum(const char *program, const char *name, const char *content) {
  return hash_to_name(hash_string(hash_string(hash_string(0, program), name), content));
}

static kw_status put(db *d, const db_origin *origin, const named_text *files, size_t count) {
  static const char origin_sql[] = "INSERT OR REPLACE INTO binary_origin VALUES (?1, ?2, ?3)";
  static const char file_sql[] = "INSERT OR REPLACE INTO origin_file VALUES (?1, ?2, ?3, ?4)";
  const hash_name binary = hash_to_name(origin->binary), program = hash_to_name(origin->program);
  const hash_name sum = checksum(program.hex, binary.hex, "");
  const db_value key[] = {DB_TEXT(binary.hex), DB_TEXT(program.hex), DB_TEXT(sum.hex)};
  TRY(db_run(d, (db_query){origin_sql, key, COUNT_OF(key)}));
  for (const named_text *file = files; file < files + count; file++) {
    const hash_name own_sum = checksum(program.hex, file->name, file->content);
    const db_value values[] = {DB_TEXT(program.hex), DB_TEXT(file->name), DB_TEXT(file->content),
                               DB_TEXT(own_sum.hex)};
    TRY(db_run(d, (db_query){file_sql, values, COUNT_OF(values)}));
  }
  return KW_OK;
}

kw_status db_put_origin(db *d, const db_origin *origin, const named_text *files, size_t count) {
  TRY(db_begin(d));
  return db_end(d, put(d, origin, files, count));
}

static void read_origin(sqlite3_stmt *row, arena *memory, void *element) {
  const char *binary = db_column(row, 0, memory), *program = db_column(row, 1, memory);
  const bool is_intact = !strcmp(checksum(program, binary, "").hex, db_column(row, 2, memory));
  *(db_origin *)element =
      (db_origin){strtoull(binary, NULL, 16), is_intact ? strtoull(program, NULL, 16) : 0};
}

kw_status db_origins(db *d, arena *memory, db_origin **all, size_t *count) {
  const db_query query = {.sql = "SELECT hash, program, checksum FROM binary_origin"};
  return db_select(d, query, memory, sizeof **all, read_origin, (void *)all, count);
}

static void read_file(sqlite3_stmt *row, arena *memory, void *element) {
  named_text *file = element;
  *file = (named_text){db_column(row, 1, memory), db_column(row, 2, memory)};
  const hash_name sum = checksum(db_column(row, 0, memory), file->name, file->content);
  if (strcmp(sum.hex, db_column(row, 3, memory)) != 0) file->content = NULL;
}

kw_status db_origin_files(db *d, uint64_t program, arena *memory, named_text **files,
                          size_t *count) {
  static const char sql[] =
      "SELECT program, name, content, checksum FROM origin_file WHERE program = ?1";
  const hash_name name = hash_to_name(program);
  const db_value key[] = {DB_TEXT(name.hex)};
  TRY(db_select(d, (db_query){sql, key, 1}, memory, sizeof **files, read_file, (void *)files,
                count));
  for (size_t i = 0; i < *count; i++) {
    if (!(*files)[i].content) *count = 0;
  }
  return KW_OK;
}
