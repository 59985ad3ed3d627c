// Walks the outer objects and lists of a large JSON text, and gives Jansson one value at a time: as
// a tree, a million rows would take gigabytes.
#ifndef KWHET_TUNER_FORMATS_JSON_WALK_H
#define KWHET_TUNER_FORMATS_JSON_WALK_H

#include <jansson.h>

#include "base/text.h"

typedef struct {
  const char *start, *at, *end;
  const char *blamed;  // where the value that was read last begins
  size_t flags;        // extra decoding flags for Jansson
  bool is_cut_short;   // the failure was that the text ended early
} json_walk;

// Must read one value. `key` is NULL in a list.
typedef kw_status json_visitor(json_walk *w, const char *key, void *context);

json_walk json_walk_of(const text *content);
// Moves past `mark` if that comes next. The end of the text is a zero.
bool json_walk_take(json_walk *w, char mark);
kw_status json_walk_value(json_walk *w, json_t **value);
// Visits each member of the object, or each element of the list, that `opening` begins.
kw_status json_walk_each(json_walk *w, char opening, json_visitor *visit, void *context);
// The line, from 1, of the value that was read last.
size_t json_walk_line(const json_walk *w);

#endif
