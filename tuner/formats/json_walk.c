#include "tuner/formats/json_walk.h"

#include <string.h>

enum { MOST_VALUE_BYTES = 64 << 20 };

json_walk json_walk_of(const text *content) {
  const char *start = text_string(content);
  return (json_walk){.start = start, .at = start, .end = start + content->length, .blamed = start};
}

bool json_walk_take(json_walk *w, char mark) {
  w->blamed = w->at += strspn(w->at, " \t\r\n");
  if (*w->at != mark) return false;
  w->at += mark != '\0';
  return true;
}

static kw_status refuse_cut(json_walk *w) {
  w->is_cut_short = true;
  return FAIL(KW_SYSTEM, "the file is cut short");
}

static kw_status expect(json_walk *w, char mark) {
  if (json_walk_take(w, mark)) return KW_OK;
  return *w->at ? FAIL(KW_SYSTEM, "expected '%c'", mark) : refuse_cut(w);
}

kw_status json_walk_value(json_walk *w, json_t **value) {
  json_error_t error;
  w->blamed = w->at += strspn(w->at, " \t\r\n");
  const size_t left = (size_t)(w->end - w->at),
               size = left < MOST_VALUE_BYTES ? left : MOST_VALUE_BYTES;
  *value = json_loadb(w->at, size, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | w->flags, &error);
  if (*value) {
    w->at += error.position;
    return KW_OK;
  }
  if ((size_t)error.position < size) return FAIL(KW_SYSTEM, "%s", error.text);
  return size < left ? FAIL(KW_SYSTEM, "a row is larger than 64 MiB") : refuse_cut(w);
}

static kw_status visit_member(json_walk *w, json_visitor *visit, void *context) {
  json_t *key;
  TRY(json_walk_value(w, &key));
  kw_status status =
      json_is_string(key) ? expect(w, ':') : FAIL(KW_SYSTEM, "expected a key in quotes");
  if (!status) status = visit(w, json_string_value(key), context);
  json_decref(key);
  return status;
}

kw_status json_walk_each(json_walk *w, char opening, json_visitor *visit, void *context) {
  const char closing = opening == '{' ? '}' : ']';
  TRY(expect(w, opening));
  if (json_walk_take(w, closing)) return KW_OK;
  do {
    TRY(opening == '{' ? visit_member(w, visit, context) : visit(w, NULL, context));
  } while (json_walk_take(w, ','));
  return expect(w, closing);
}

size_t json_walk_line(const json_walk *w) {
  size_t line = 1;
  for (const char *at = w->start; at < w->blamed; at++)
    line += at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
  return line;
}
