// A kernel's file as words and macros, and ways to look at those.
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/path.h"
#include "generator/tokens.h"
#include "tuner/formats/kernels/outline.h"
#include "tuner/formats/stream.h"

enum { MOST_BYTES = 4 << 20, MOST_INCLUDES = 32, LONGEST_DIRECTIVE = 64 };

const char *word_at(const outline *o, size_t at) {
  return at < o->word_count ? o->words[at] : "";
}

bool is_one_of(const char *word, const char *words) {
  const size_t length = strlen(word);
  for (const char *at = words; length && (at = strstr(at, word)); at++) {
    if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
  }
  return false;
}

bool word_is(const outline *o, size_t at, const char *words) {
  return is_one_of(word_at(o, at), words);
}

bool is_name(const char *word) {
  return isalpha((unsigned char)*word) || *word == '_';
}

size_t closing_of(const outline *o, size_t at) {
  for (size_t depth = 0; at < o->word_count; at++) {
    depth += word_is(o, at, "( [ {");
    if (word_is(o, at, ") ] }") && depth-- <= 1) break;
  }
  return at;
}

size_t end_of_expression(const outline *o, size_t at) {
  for (; at < o->word_count && !word_is(o, at, ", ; ) ] }"); at++) {
    if (word_is(o, at, "( [ {")) at = closing_of(o, at);
  }
  return at;
}

macro *macro_named(const outline *o, const char *name) {
  for (size_t i = 0; i < o->macro_count; i++) {
    if (!strcmp(o->macros[i].name, name)) return (macro *)&o->macros[i];
  }
  return NULL;
}

const char *field_of(outline *o, const char *table, const char *name) {
  const bool is_keyword =
      is_one_of(name,
                "and break do else elseif end false for function goto if in local nil not or"
                " repeat return then true until while");
  text field = {0};
  text_printf(&field, is_keyword ? "%s[\"%s\"]" : "%s.%s", table, name);
  const char *kept = must_keep(&o->memory, field.data);
  text_free(&field);
  return kept;
}

static macro *note_macro(outline *o, const char *name, macro *spare) {
  macro *m = macro_named(o, name);
  if (m) return m;
  m = o->macro_count < MOST_MACROS && is_name(name) ? &o->macros[o->macro_count++] : spare;
  *m = (macro){.name = name};
  return m;
}

static void note_definition(macro *m, const char *const *words, size_t count) {
  const size_t skip = count == 3 && !strcmp(words[0], "(") && !strcmp(words[2], ")");
  if (m->is_defined) return;
  m->is_defined = true;
  if (count != 1 + 2 * skip) return;
  char *end;
  m->alias = words[skip];
  m->value = strtol(m->alias, &end, 0);
  m->is_number = end > m->alias && !end[strspn(end, "uUlL")] && m->value < 1 << 30;
}

static void note_directive(outline *o, const char *const *words, size_t count) {
  macro spare;
  const bool is_test = is_one_of(words[0], "if elif");
  if (count < 2) return;
  if (!strcmp(words[0], "ifndef")) note_macro(o, words[1], &spare)->is_guarded = true;
  if (!strcmp(words[0], "ifdef")) note_macro(o, words[1], &spare)->is_switch = true;
  if (!strcmp(words[0], "define"))
    note_definition(note_macro(o, words[1], &spare), words + 2, count - 2);
  if (!strcmp(words[1], "unroll") && count > 2)
    note_macro(o, words[2 + (count > 3)], &spare)->is_used = true;
  for (size_t i = 1; i < count; i++) {
    if (is_test && strcmp(words[i], "defined") != 0) note_macro(o, words[i], &spare);
    macro *m = macro_named(o, words[i]);
    if (m && i > 1 && !strcmp(words[0], "define")) m->is_used = true;
    if (m && (i > 1 || !is_one_of(words[0], "define ifndef undef")))
      APPEND(o->mentions, o->mention_count, (mention){m, o->word_count});
    if (!is_test || !m || !strcmp(words[i], "defined")) continue;
    const size_t before = i - 1 - (i > 1 && !strcmp(words[i - 1], "("));
    const bool asks_if_defined = !strcmp(words[before], "defined");
    *(!asks_if_defined                            ? &m->is_tested
      : before && !strcmp(words[before - 1], "!") ? &m->is_guarded
                                                  : &m->is_switch) = true;
    if (i + 2 < count && isdigit((unsigned char)*words[i + 2]) && m->compared_count < MOST_COMPARED)
      m->compared[m->compared_count++] = strtol(words[i + 2], NULL, 0) % (1 << 30);
  }
}

// Joins the characters of an operator. NULL at the end of a line or of the text.
static const char *next_word(outline *o, const char **cursor) {
  token t = token_next(cursor);
  while (t.kind == TOKEN_BLANK) t = token_next(cursor);
  if (t.kind == TOKEN_END || t.kind == TOKEN_NEWLINE) return NULL;
  const char next = **cursor;
  const bool is_operator = t.length == 1 && strchr("<>=!+-*/&|^%", *t.start);
  const bool joins = is_operator && (next == '=' || (next == *t.start && strchr("<>+-&|", next)));
  *cursor += joins;
  return memcpy(must_alloc_in(&o->memory, t.length + 2, 1), t.start, t.length + joins);
}

// get_global_id(0) becomes the one word get_global_id0.
static void add_word(outline *o, const char *word) {
  const size_t at = o->word_count - 3;
  if (!strcmp(word, ")") && word_is(o, at + 1, "(") && word_is(o, at + 2, "0 1 2") &&
      !strncmp(word_at(o, at), "get_", 4)) {
    char joined[32];
    snprintf(joined, sizeof joined, "%.28s%s", o->words[at], o->words[at + 2]);
    o->words[at] = must_keep(&o->memory, joined);
    o->word_count -= 2;
    return;
  }
  APPEND(o->words, o->word_count, word);
}

// An included file that cannot be read is skipped; the compiler will report it.
// NOLINTNEXTLINE(misc-no-recursion): MOST_INCLUDES bounds it.
static kw_status scan_file(outline *o, const char *path, size_t *includes) {
  text content = {0};
  const kw_status status = text_file_read(path, MOST_BYTES, &content);
  o->has_dollars |= strchr(text_string(&content), '$') != NULL;
  for (const char *cursor = status ? "" : content.data; *cursor;) {
    const char *word = next_word(o, &cursor), *directive[LONGEST_DIRECTIVE];
    size_t count = 0;
    if (word && *word != '#') add_word(o, word);
    if (!word || *word != '#') continue;
    while ((word = next_word(o, &cursor))) {
      if (count < LONGEST_DIRECTIVE) directive[count++] = word;
    }
    if (count) note_directive(o, directive, count);
    if (count != 2 || strcmp(directive[0], "include") != 0 || *directive[1] != '"' ||
        ++*includes > MOST_INCLUDES)
      continue;
    text header = {0};
    text_printf(&header, "%.*s%.*s", (int)(path_name(path) - path), path,
                (int)strcspn(directive[1] + 1, "\""), directive[1] + 1);
    (void)scan_file(o, text_string(&header), includes);
    text_free(&header);
  }
  text_free(&content);
  return status;
}

kw_status outline_scan(outline *o, const char *path) {
  size_t includes = 0;
  return scan_file(o, path, &includes);
}

void outline_free(outline *o) {
  free((void *)o->words);
  free(o->mentions);
  arena_free(&o->memory);
}
