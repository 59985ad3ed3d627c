#include "tuner/engine/worker/merge.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "generator/tokens.h"

typedef struct {
  token *tokens;
  size_t count;
} name_set;

typedef struct {
  name_set declared, macros;
  bool mergeable;
} findings;

static bool is(token t, const char *word) {
  return t.length == strlen(word) && !memcmp(t.start, word, t.length);
}

static bool has(const name_set *set, token t) {
  for (size_t i = 0; i < set->count; i++) {
    if (set->tokens[i].length == t.length && !memcmp(set->tokens[i].start, t.start, t.length))
      return true;
  }
  return false;
}

static void add(name_set *set, token t) {
  if (!has(set, t)) APPEND(set->tokens, set->count, t);
}

static token next_solid(const char **cursor) {
  token t = token_next(cursor);
  while (t.kind == TOKEN_BLANK) t = token_next(cursor);
  return t;
}

static void read_directive(const char **cursor, findings *f) {
  const char *ahead = *cursor;
  const token directive = next_solid(&ahead), first = next_solid(&ahead),
              second = next_solid(&ahead);
  if ((is(directive, "define") || is(directive, "undef")) && first.kind == TOKEN_NAME)
    add(&f->macros, first);
  const bool harmless = is(first, "unroll") || is(first, "nounroll") || is(second, "EXTENSION");
  if (is(directive, "include") || (is(directive, "pragma") && !harmless)) f->mergeable = false;
  for (token t = directive; t.kind != TOKEN_NEWLINE && t.kind != TOKEN_END;) t = token_next(cursor);
}

// At file scope, a name that is being declared is followed by one of a few marks. The members of
// an enum are declared there too.
static void scan(const char *cursor, findings *f) {
  token previous = {0};
  int depth = 0;
  bool in_enum = false, in_initialiser = false;
  for (token t; (t = next_solid(&cursor)).kind != TOKEN_END;) {
    if (is(t, "#")) read_directive(&cursor, f);
    if (is(t, "#") || t.kind == TOKEN_NEWLINE) continue;
    const bool after_name = previous.kind == TOKEN_NAME && t.kind == TOKEN_OTHER;
    const bool reserved = is(previous, "struct") || is(previous, "union") || is(previous, "enum") ||
                          is(previous, "__attribute__") || is(previous, "__attribute");
    const bool declares = depth == 0 ? !in_initialiser && strchr("(;=[,{", *t.start)
                                     : depth == 1 && in_enum && strchr(",=}", *t.start);
    if (after_name && declares && !reserved) add(&f->declared, previous);
    if (depth == 0 && is(t, "enum")) in_enum = true;
    if (depth == 0 && is(t, "=")) in_initialiser = true;
    if (depth == 0 && (is(t, ";") || is(t, "(") || is(t, ","))) in_enum = false;
    if (depth == 0 && (is(t, ";") || is(t, ","))) in_initialiser = false;
    if (t.kind == TOKEN_OTHER)
      depth += (strchr("({[", *t.start) != NULL) - (strchr(")}]", *t.start) != NULL);
    previous = t;
  }
}

bool merge_source(text *program, const char *source, const char *options, const char *suffix) {
  findings f = {.mergeable = true};
  scan(source, &f);
  for (size_t i = 0; i < f.macros.count; i++) {
    char *name = must_have(strndup(f.macros.tokens[i].start, f.macros.tokens[i].length));
    f.mergeable &= !strstr(options, name);
    free(name);
  }
  for (size_t i = 0; f.mergeable && i < f.declared.count; i++) {
    const token t = f.declared.tokens[i];
    if (has(&f.macros, t)) continue;
    text_printf(program, "#define %.*s %.*s%s\n", (int)t.length, t.start, (int)t.length, t.start,
                suffix);
    add(&f.macros, t);
  }
  if (f.mergeable) text_printf(program, "%s\n", source);
  for (size_t i = 0; f.mergeable && i < f.macros.count; i++) {
    text_printf(program, "#undef %.*s\n", (int)f.macros.tokens[i].length, f.macros.tokens[i].start);
  }
  free(f.declared.tokens);
  free(f.macros.tokens);
  return f.mergeable;
}
