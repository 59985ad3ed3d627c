// Which macros are parameters, which are sizes, and which are to be left alone.
#include <ctype.h>
#include <string.h>

#include "base/hash.h"
#include "base/hash_index.h"
#include "base/memory.h"
#include "base/os/strings.h"
#include "tuner/formats/kernels/outline.h"

static bool has_part(const char *name, const char *const *parts) {
  while (*parts && !find_ignoring_case(name, *parts)) parts++;
  return *parts != NULL;
}

static bool is_word_among(const char *name, const char *words) {
  char lower[16] = "";
  for (size_t i = 0; name[i] && i + 1 < sizeof lower; i++)
    lower[i] = (char)tolower((unsigned char)name[i]);
  return is_one_of(lower, words);
}

static bool looks_tunable(const char *name) {
  static const char *const parts[] = {"tile", "block",  "unroll",   "vec",   "per_",
                                      "wpt",  "group",  "local",    "chunk", "coarse",
                                      "wg_",  "thread", "prefetch", "work",  NULL};
  return has_part(name, parts) || is_word_among(name, "ts wg wgs bs vw ept items");
}

bool looks_like_size(const char *name) {
  static const char *const parts[] = {"size", "count", "len",  "width",    "height",  "rows",
                                      "cols", "num",   "taps", "elements", "columns", NULL};
  return has_part(name, parts) || !strncasecmp(name, "n_", 2) ||
         is_word_among(name, "n m k w h nx ny nz depth dim");
}

static bool is_predefined(const char *name) {
  static const char *const starts[] = {
      "__",    "cl_",   "CL_",    "CLK_",  "FLT_",   "DBL_",   "M_",    "FP_",    "HUGE_", "INT_",
      "UINT_", "LONG_", "ULONG_", "CHAR_", "SCHAR_", "UCHAR_", "SHRT_", "USHRT_", "get_"};
  for (size_t i = 0; i < COUNT_OF(starts); i++) {
    if (!strncmp(name, starts[i], strlen(starts[i]))) return true;
  }
  return is_one_of(name, "NULL NAN INFINITY MAXFLOAT local defined") ||
         find_ignoring_case(name, "debug");
}

static bool is_type_word(const char *word) {
  for (const element_type *type = element_types; type->name; type++) {
    if (!strncmp(word, type->ctype, strlen(type->ctype))) return true;
  }
  return is_one_of(word, "const size_t unsigned void bool");
}

// A name that is no macro is declared, assigned, called or indexed somewhere.
static bool is_declared_at(const outline *o, size_t at, bool in_enum) {
  const bool follows_name = is_name(word_at(o, at - 1)) && !word_is(o, at - 1, "return case else");
  return in_enum || follows_name || is_name(word_at(o, at + 1)) || word_is(o, at + 1, "= ( [ .") ||
         word_is(o, at - 1, ".") || (word_is(o, at - 1, "*") && is_type_word(word_at(o, at - 2)));
}

static bool is_upper(const char *name) {
  while (*name && !islower((unsigned char)*name)) name++;
  return !*name;
}

// For each word, and one more: whether it is in the body of a kernel that is not the outline's.
static bool *mark_other_kernels(outline *o) {
  bool *is_other = must_alloc_in(&o->memory, o->word_count + 1, sizeof *is_other);
  for (size_t i = 0; i < o->word_count; i++) {
    if (!word_is(o, i, "kernel __kernel")) continue;
    while (i < o->word_count && !word_is(o, i, "{ ;")) i++;
    if (i == o->body || !word_is(o, i, "{")) continue;
    for (const size_t end = closing_of(o, i); i < end;) is_other[++i] = true;
  }
  return is_other;
}

static void find_uses(outline *o) {
  const bool *is_other = mark_other_kernels(o);
  for (size_t i = 0; i < o->mention_count; i++)
    o->mentions[i].macro->is_relevant |= !is_other[o->mentions[i].at];
  hash_index declared = {0};
  bool in_enum = false;
  for (size_t i = 0; i < o->word_count; i++) {
    in_enum = word_is(o, i, "enum") || (in_enum && !word_is(o, i, "; )"));
    if (is_declared_at(o, i, in_enum)) index_put(&declared, hash_string(0, o->words[i]), 0);
  }
  for (size_t i = 0; i < o->word_count; i++) {
    const char *word = o->words[i];
    macro *m = is_name(word) ? macro_named(o, word) : NULL;
    if (is_other[i]) continue;
    if (m) m->is_used = m->is_relevant = true;
    if (!m && is_name(word) && (is_upper(word) || looks_tunable(word)) &&
        !parameter_named(o, word) && !index_get(&declared, hash_string(0, word), NULL) &&
        o->macro_count < MOST_MACROS)
      o->macros[o->macro_count++] = (macro){.name = word, .is_used = true, .is_relevant = true};
  }
  index_free(&declared);
}

// A number that is defined unconditionally stays fixed, unless its name suggests a parameter.
static macro_role role_of(const macro *m) {
  const bool is_open = !m->is_defined || m->is_guarded;
  if (!m->is_relevant || is_predefined(m->name) || (m->is_defined && !m->is_number))
    return MACRO_FIXED;
  if (!m->is_defined && !m->is_used && !m->is_tested) return MACRO_SWITCH;
  if (m->is_tested && (!m->is_used || (m->is_defined && m->value == 0)))
    return is_open || looks_tunable(m->name) || !strncasecmp(m->name, "use_", 4) ? MACRO_CHOICE
                                                                                 : MACRO_FIXED;
  if (!m->is_used || (m->is_defined && m->value < 1)) return MACRO_FIXED;
  if (looks_tunable(m->name)) return MACRO_NUMBER;
  if (!m->is_defined || (is_open && looks_like_size(m->name))) return MACRO_SIZE;
  return is_open ? MACRO_NUMBER : MACRO_FIXED;
}

void outline_classify_macros(outline *o) {
  enum { MOST_TAKEN = 24 };
  size_t taken = 0;
  find_uses(o);
  for (macro *m = o->macros; m < o->macros + o->macro_count && taken < MOST_TAKEN; m++) {
    m->role = role_of(m);
    taken += m->role != MACRO_FIXED;
  }
}
