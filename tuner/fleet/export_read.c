// The outer object and its lists are walked here, and Jansson is given one row at a time: as a
// tree, a million trials would take gigabytes.
#include <stdlib.h>
#include <string.h>

#include "generator/bundle.h"
#include "tuner/fleet/export.h"
#include "tuner/fleet/rows.h"
#include "tuner/support/hex.h"
#include "tuner/support/system.h"

enum { MOST_ROW_BYTES = 64 << 20 };

typedef struct {
  const char *at, *end;
  const char *blamed;  // where the value that was read last begins
  db *database;
  unsigned seen;  // a bit for each of `members`
} reader;

static bool take(reader *r, char mark) {
  r->blamed = r->at += strspn(r->at, " \t\r\n");
  if (*r->at != mark) return false;
  r->at++;
  return true;
}

static kw_status expect(reader *r, char mark) {
  if (take(r, mark)) return KW_OK;
  return *r->at ? FAIL(KW_DATABASE, "expected '%c'", mark)
                : FAIL(KW_DATABASE, "the file is cut short");
}

static kw_status read_value(reader *r, json_t **value) {
  json_error_t error;
  r->blamed = r->at += strspn(r->at, " \t\r\n");
  const size_t left = (size_t)(r->end - r->at),
               size = left < MOST_ROW_BYTES ? left : MOST_ROW_BYTES;
  *value = json_loadb(r->at, size,
                      JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &error);
  if (*value) {
    r->at += error.position;
    return KW_OK;
  }
  if ((size_t)error.position < size) return FAIL(KW_DATABASE, "%s", error.text);
  return FAIL(KW_DATABASE, "%s",
              size < left ? "a row is larger than 64 MiB" : "the file is cut short");
}

static kw_status take_winner(db *d, const json_t *row, arena *memory) {
  db_winner winner;
  TRY(row_to_winner(row, memory, &winner));
  return db_put_winner(d, &winner, NULL, 0);
}

static kw_status take_trial(db *d, const json_t *row, arena *memory) {
  db_trial trial;
  size_t changes = 0;
  TRY(row_to_trial(row, memory, &trial));
  return db_merge_trial(d, &trial, &changes);
}

// NULL if the file has neither lines nor hex.
static const char *content_of(const json_t *file, arena *memory) {
  const json_t *lines = json_object_get(file, "lines");
  const char *digits = json_string_value(json_object_get(file, "hex"));
  size_t size;
  unsigned char *bytes = digits ? hex_decode(digits, &size) : NULL;
  bool whole = bytes || json_is_array(lines);
  text content = {0};
  text_add(&content, bytes ? (const char *)bytes : "");
  for (size_t i = 0; whole && i < json_array_size(lines); i++) {
    const char *line = json_string_value(json_array_get(lines, i));
    whole = line != NULL;
    if (line) text_printf(&content, "%s%s", i ? "\n" : "", line);
  }
  const char *kept = whole ? must_keep(memory, content.data) : NULL;
  text_free(&content);
  free(bytes);
  return kept;
}

static kw_status take_template(db *d, const json_t *row, arena *memory) {
  const json_t *list = json_object_get(row, "files");
  named_text files[BUNDLE_MOST_FILES];
  const db_template t = {json_string_value(json_object_get(row, "name")),
                         json_string_value(json_object_get(row, "stored_at")), files,
                         json_array_size(list)};
  if (!t.name || !t.stored_at || t.count == 0 || t.count > COUNT_OF(files)) {
    return FAIL(KW_DATABASE, "a template needs \"name\", \"stored_at\" and 1 to %zu \"files\"",
                COUNT_OF(files));
  }
  for (size_t i = 0; i < t.count; i++) {
    const json_t *file = json_array_get(list, i);
    files[i] =
        (named_text){json_string_value(json_object_get(file, "name")), content_of(file, memory)};
    if (!files[i].name || !files[i].content)
      return FAIL(KW_DATABASE, "a template's file needs \"name\", and \"lines\" or \"hex\"");
  }
  return db_put_template(d, &t);
}

static kw_status take_format(db *d, const json_t *value, arena *memory) {
  (void)d, (void)memory;
  const char *format = json_string_value(value);
  if (format && !strcmp(format, EXPORT_FORMAT)) return KW_OK;
  return FAIL(KW_DATABASE, "\"format\" is not \"" EXPORT_FORMAT "\"");
}

static kw_status take_version(db *d, const json_t *value, arena *memory) {
  (void)d, (void)memory;
  const json_int_t version = json_integer_value(value);
  if (version < 1) return FAIL(KW_DATABASE, "\"version\" must be a whole number from 1 up");
  if (version <= EXPORT_VERSION) return KW_OK;
  return FAIL(KW_DATABASE,
              "it is from a newer kwhet: its format is %lld, and this one reads up to %d",
              (long long)version, EXPORT_VERSION);
}

static const struct member {
  const char *name;
  kw_status (*take)(db *d, const json_t *value, arena *memory);
  bool is_list;
} members[] = {{"format", take_format, false},
               {"version", take_version, false},
               {"templates", take_template, true},
               {"winners", take_winner, true},
               {"trials", take_trial, true}};

// `member` is NULL for one that is not known, and is passed over.
static kw_status read_one(reader *r, const struct member *member) {
  json_t *value;
  TRY(read_value(r, &value));
  arena memory = {0};
  const kw_status status = member ? member->take(r->database, value, &memory) : KW_OK;
  arena_free(&memory);
  json_decref(value);
  return status;
}

static kw_status read_member(reader *r) {
  json_t *key;
  TRY(read_value(r, &key));
  const struct member *member = NULL;
  const bool is_string = json_is_string(key);
  for (size_t i = 0; is_string && i < COUNT_OF(members); i++) {
    if (strcmp(json_string_value(key), members[i].name) != 0) continue;
    member = &members[i];
    r->seen |= 1U << i;
  }
  json_decref(key);
  if (!is_string) return FAIL(KW_DATABASE, "expected a key in quotes");
  TRY(expect(r, ':'));
  if (!member || !member->is_list) return read_one(r, member);
  TRY(expect(r, '['));
  if (take(r, ']')) return KW_OK;
  do {
    TRY(read_one(r, member));
  } while (take(r, ','));
  return expect(r, ']');
}

static kw_status read_object(reader *r) {
  if (!strstr(r->at, EXPORT_FORMAT) || !take(r, '{'))
    return FAIL(KW_DATABASE,
                "this is neither a kwhet database nor the output of `kwhet db export`");
  do {
    TRY(read_member(r));
  } while (take(r, ','));
  TRY(expect(r, '}'));
  if (!take(r, '\0'))
    return FAIL(KW_DATABASE, "more follows the export; give each a file of its own");
  for (size_t i = 0; i < COUNT_OF(members); i++) {
    if (!(r->seen >> i & 1)) return FAIL(KW_DATABASE, "\"%s\" is missing", members[i].name);
  }
  return KW_OK;
}

kw_status export_read(const char *name, const text *content, db *d) {
  const char *start = text_string(content);
  reader r = {.at = start, .end = start + content->length, .blamed = start, .database = d};
  TRY(db_begin(d));
  const kw_status status = db_end(d, read_object(&r));
  size_t line = 1;
  for (const char *at = start; status && at < r.blamed; at++)
    line += at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
  return status ? FAIL(status, "%s:%zu: %s", name, line, error_text()) : KW_OK;
}
