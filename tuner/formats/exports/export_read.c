#include <stdlib.h>
#include <string.h>

#include "base/hex.h"
#include "base/memory.h"
#include "generator/bundle.h"
#include "tuner/formats/exports/export.h"
#include "tuner/formats/exports/rows.h"
#include "tuner/formats/json_walk.h"

static kw_status take_limits(db *d, const json_t *row, arena *memory) {
  db_limits limits;
  TRY(row_to_limits(row, memory, &limits));
  return db_put_limits(d, &limits);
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
  bool is_list, is_optional;
} members[] = {{"format", take_format, false, false}, {"version", take_version, false, false},
               {"limits", take_limits, true, true},   {"templates", take_template, true, false},
               {"winners", take_winner, true, false}, {"trials", take_trial, true, false}};

typedef struct {
  db *database;
  const struct member *member;  // being read; NULL for one that is not known, and is passed over
  unsigned seen;                // a bit for each of `members`
} reader;

static kw_status read_one(json_walk *w, const char *key, void *context) {
  (void)key;
  const reader *r = context;
  json_t *value;
  TRY(json_walk_value(w, &value));
  arena memory = {0};
  const kw_status status = r->member ? r->member->take(r->database, value, &memory) : KW_OK;
  arena_free(&memory);
  json_decref(value);
  return status;
}

static kw_status read_member(json_walk *w, const char *key, void *context) {
  reader *r = context;
  r->member = NULL;
  for (size_t i = 0; i < COUNT_OF(members); i++) {
    if (strcmp(key, members[i].name) != 0) continue;
    r->member = &members[i];
    r->seen |= 1U << i;
  }
  return r->member && r->member->is_list ? json_walk_each(w, '[', read_one, r)
                                         : read_one(w, key, r);
}

static kw_status read_object(json_walk *w, reader *r) {
  if (!strstr(w->at, EXPORT_FORMAT) || w->at[strspn(w->at, " \t\r\n")] != '{')
    return FAIL(KW_DATABASE,
                "this is neither a kwhet database nor the output of `kwhet db export`");
  TRY(json_walk_each(w, '{', read_member, r));
  if (!json_walk_take(w, '\0'))
    return FAIL(KW_DATABASE, "more follows the export; give each a file of its own");
  for (size_t i = 0; i < COUNT_OF(members); i++) {
    if (!(r->seen >> i & 1) && !members[i].is_optional)
      return FAIL(KW_DATABASE, "\"%s\" is missing", members[i].name);
  }
  return KW_OK;
}

kw_status export_read(const char *name, const text *content, db *d) {
  json_walk w = json_walk_of(content);
  w.flags = JSON_REJECT_DUPLICATES;
  TRY(db_begin(d));
  const kw_status status = db_end(d, read_object(&w, &(reader){.database = d}));
  return status ? FAIL(status, "%s:%zu: %s", name, json_walk_line(&w), error_text()) : KW_OK;
}
