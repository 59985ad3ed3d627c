// The winners' program binaries. A driver may crash on a damaged one, or run it and be wrong, so
// the checksum covers the bytes and also what they are for.
#include <string.h>

#include "base/hash.h"
#include "db/connection.h"

static hash_name checksum(const db_binary *b) {
  return hash_to_name(
      hash_bytes(hash_string(hash_string(0, b->target), b->program), b->bytes, b->size));
}

kw_status db_put_binary(db *d, const db_problem *problem, const db_binary *binary) {
  static const char sql[] =
      "REPLACE INTO program_binary (problem, target, program, checksum, content, unaligned)"
      " SELECT problem, ?8, ?9, ?10, ?11, ?12 FROM winner WHERE problem = " DB_PROBLEM_ID;
  const hash_name sum = checksum(binary);
  const db_value values[] = {DB_PROBLEM_VALUES(problem),
                             DB_TEXT(binary->target),
                             DB_TEXT(binary->program),
                             DB_TEXT(sum.hex),
                             {(const char *)binary->bytes, 0, binary->size},
                             DB_NUMBER(binary->is_unaligned)};
  return db_run(d, (db_query){sql, values, COUNT_OF(values)});
}

typedef struct {
  db_binary *binary;
  arena *memory;
  bool saw_damage;
} binary_search;

static kw_status take_if_whole(sqlite3_stmt *row, void *context) {
  binary_search *search = context;
  db_binary found = *search->binary;
  if (found.size) return KW_OK;
  const char *stored_sum = db_column(row, 0, search->memory);
  const void *content = sqlite3_column_blob(row, 1);
  found.size = content ? (size_t)sqlite3_column_bytes(row, 1) : 0;
  unsigned char *copy = arena_alloc(search->memory, found.size, 1);
  if (!copy || search->memory->failed) return FAIL_MEMORY();
  if (content) memcpy(copy, content, found.size);
  found.bytes = copy;
  const hash_name sum = checksum(&found);
  if (!strcmp(sum.hex, stored_sum)) *search->binary = found;
  search->saw_damage = search->binary->size == 0;
  return KW_OK;
}

kw_status db_find_binary(db *d, const db_problem *preferred, arena *memory, db_binary *binary) {
#define SELECT_BINARY \
  "SELECT checksum, content FROM program_binary WHERE target = ?8 AND program = ?9"
  static const char own[] = SELECT_BINARY " AND problem = " DB_PROBLEM_ID;
  static const char any[] = SELECT_BINARY " LIMIT 4";
  const db_value values[] = {DB_PROBLEM_VALUES(preferred), DB_TEXT(binary->target),
                             DB_TEXT(binary->program)};
  binary_search search = {binary, memory, false};
  binary->size = 0;
  TRY(db_visit(d, (db_query){own, values, COUNT_OF(values)}, take_if_whole, &search));
  if (!binary->size)
    TRY(db_visit(d, (db_query){any, values, COUNT_OF(values)}, take_if_whole, &search));
  return search.saw_damage ? FAIL(KW_DATABASE, "its binary in %s is damaged", d->path) : KW_OK;
}
