// The winners' generated sources.
#include <string.h>

#include "base/hash.h"
#include "db/connection.h"

static hash_name checksum(const db_source *s) {
  const uint64_t hash = hash_string(hash_string(0, s->recipe), s->source);
  return hash_to_name(hash_string(hash_string(hash, s->options), s->reads));
}

kw_status db_put_source(db *d, const db_problem *problem, const db_source *s) {
  static const char sql[] =
      "REPLACE INTO winner_source (problem, recipe, source, options, reads, checksum, unaligned)"
      " SELECT problem, ?8, ?9, ?10, ?11, ?12, ?13 FROM winner WHERE problem = " DB_PROBLEM_ID;
  const hash_name sum = checksum(s);
  const db_value values[] = {DB_PROBLEM_VALUES(problem), DB_TEXT(s->recipe), DB_TEXT(s->source),
                             DB_TEXT(s->options),        DB_TEXT(s->reads),  DB_TEXT(sum.hex),
                             DB_NUMBER(s->is_unaligned)};
  return db_run(d, (db_query){sql, values, COUNT_OF(values)});
}

// One that fails its checksum gets no recipe.
static void read_source(sqlite3_stmt *row, arena *memory, void *element) {
  db_source *s = element;
  *s = (db_source){db_column(row, 0, memory), db_column(row, 1, memory), db_column(row, 2, memory),
                   db_column(row, 3, memory), false};
  const hash_name sum = checksum(s);
  if (strcmp(sum.hex, db_column(row, 4, memory)) != 0) s->recipe = "";
}

kw_status db_find_source(db *d, const db_problem *problem, const char *recipe, arena *memory,
                         db_source **source) {
  static const char sql[] =
      "SELECT recipe, source, options, reads, checksum FROM winner_source"
      " WHERE problem = " DB_PROBLEM_ID " AND coalesce(recipe = ?8, NOT unaligned)";
  const db_value values[] = {DB_PROBLEM_VALUES(problem), DB_TEXT(recipe)};
  size_t count;
  const kw_status status = db_select(d, (db_query){sql, values, COUNT_OF(values)}, memory,
                                     sizeof **source, read_source, (void *)source, &count);
  if (count == 0 || !*(*source)->recipe) *source = NULL;
  return status;
}
