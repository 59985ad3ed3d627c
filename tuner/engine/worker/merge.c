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
  name_set tested;  // by #if and the like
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
  if (is(directive, "include") || is(directive, "line") || (is(directive, "pragma") && !harmless))
    f->mergeable = false;
  const bool is_test = is(directive, "if") || is(directive, "elif") || is(directive, "ifdef") ||
                       is(directive, "ifndef");
  for (token t = directive; t.kind != TOKEN_NEWLINE && t.kind != TOKEN_END;
       t = token_next(cursor)) {
    if (is_test && t.kind == TOKEN_NAME) add(&f->tested, t);
    if (is(directive, "pragma") && is(t, "disable")) f->mergeable = false;
  }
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

static void add_pragmas(text *program, const name_set *names, const char *pragma) {
  for (const token *t = names->tokens; t < names->tokens + names->count; t++)
    text_printf(program, "#pragma %s(\"%.*s\")\n", pragma, (int)t->length, t->start);
}

static void add_source(text *program, const char *source, const char *suffix, findings *f) {
  const size_t own_macros = f->macros.count;
  for (size_t i = 0; i < f->declared.count; i++) add(&f->macros, f->declared.tokens[i]);
  add_pragmas(program, &f->macros, "push_macro");
  for (const token *t = f->macros.tokens + own_macros; t < f->macros.tokens + f->macros.count;
       t++) {
    const int length = (int)t->length;
    text_printf(program, "#define %.*s %.*s%s\n", length, t->start, length, t->start, suffix);
  }
  text_printf(program, "%s\n", source);
  add_pragmas(program, &f->macros, "pop_macro");
}

bool merge_source(text *program, const char *source, const char *suffix) {
  static const char *const self_aware[] = {"__LINE__", "__COUNTER__", "__func__", "__FUNCTION__",
                                           "_Pragma"};
  findings f = {.mergeable = true};
  scan(source, &f);
  for (size_t i = 0; i < COUNT_OF(self_aware); i++) f.mergeable &= !strstr(source, self_aware[i]);
  for (size_t i = 0; i < f.declared.count; i++)
    f.mergeable &= !has(&f.tested, f.declared.tokens[i]) || has(&f.macros, f.declared.tokens[i]);
  if (f.mergeable) add_source(program, source, suffix, &f);
  free(f.declared.tokens);
  free(f.macros.tokens);
  free(f.tested.tokens);
  return f.mergeable;
}
