// Finding the kernel, and reading its parameters.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "tuner/formats/kernels/outline.h"

enum { MOST_KERNELS = 128, MOST_ALIASES = 8, LONGEST_KERNEL = 20000 };

parameter *parameter_named(const outline *o, const char *name) {
  for (size_t i = 0; i < o->parameter_count; i++) {
    if (!strcmp(o->parameters[i].name, name)) return (parameter *)&o->parameters[i];
  }
  return NULL;
}

static size_t past_attributes(const outline *o, size_t at) {
  while (word_is(o, at, "__attribute__ __attribute void static inline"))
    at = (word_at(o, at)[0] == '_' ? closing_of(o, at + 1) : at) + 1;
  return at;
}

static kw_status find_kernel(outline *o, const char *wanted, const char *name, size_t *at) {
  const char *names[MOST_KERNELS];
  size_t count = 0;
  for (size_t i = 0; i < o->word_count && count < MOST_KERNELS; i++) {
    if (!word_is(o, i, "kernel __kernel")) continue;
    const size_t place = i = past_attributes(o, i + 1);
    if (!is_name(word_at(o, place)) || !word_is(o, place + 1, "(")) continue;
    i = past_attributes(o, closing_of(o, place + 1) + 1);
    if (!word_is(o, i, "{")) continue;
    o->kernel = names[count++] = word_at(o, *at = place);
    o->body = i;
    if (!strcmp(o->kernel, wanted ? wanted : name)) return KW_OK;
  }
  if (count == 0)
    return FAIL(KW_TEMPLATE, "there is no kernel, such as `kernel void f(global float *x) {...}`");
  if (count == 1 && !wanted) return KW_OK;
  error_set_unknown("kernel", wanted ? wanted : name, names, count);
  return FAIL(KW_INVALID, "%s; --kernel picks one", error_text());
}

static const char *resolve_alias(const outline *o, const char *word, bool *is_unsigned) {
  for (size_t depth = 0; depth < MOST_ALIASES; depth++) {
    const macro *m = macro_named(o, word);
    if (m && m->alias) word = m->alias;
    for (size_t i = 0; i < o->word_count; i++) {
      const size_t type = i + 1 + (word_is(o, i + 1, "unsigned") && !word_is(o, i + 3, ";"));
      if (!word_is(o, i, "typedef") || strcmp(word_at(o, type + 1), word) != 0) continue;
      *is_unsigned |= type > i + 1;
      word = word_at(o, type);
    }
  }
  return word;
}

static bool read_type(const char *word, bool is_unsigned, parameter *p) {
  for (const element_type *type = element_types; type->name; type++) {
    const size_t length = strlen(type->ctype);
    if (strncmp(word, type->ctype, length) != 0 ||
        (word[length] && !is_one_of(word + length, "2 3 4 8 16")))
      continue;
    p->type =
        (is_unsigned && type->kind == ELEMENT_SIGNED ? element_type_of(ELEMENT_UNSIGNED, type->size)
                                                     : type)
            ->name;
    p->width = word[length] == '3' ? 4 : word[length] ? strtol(word + length, NULL, 10) : 1;
    return true;
  }
  return false;
}

static kw_status read_parameter(outline *o, size_t at, size_t end, parameter *p) {
  const char *type = "int";
  bool is_unsigned = false, has_type = false;
  for (; at < end; at++) {
    const char *word = word_at(o, at);
    if (is_one_of(word, "__attribute__ [")) at = closing_of(o, at + (*word != '['));
    p->is_const |= !p->is_pointer && is_one_of(word, "const constant __constant");
    p->is_pointer |= is_one_of(word, "* [");
    p->is_local |= is_one_of(word, "local __local");
    is_unsigned |= !strcmp(word, "unsigned");
    if (!is_name(word) ||
        is_one_of(word,
                  "const constant __constant global __global local __local private __private"
                  " volatile restrict __restrict __restrict__ unsigned signed struct"
                  " read_only __read_only write_only __write_only __attribute__"))
      continue;
    if (p->name && !has_type) type = p->name;
    has_type = p->name != NULL;
    p->name = word;
  }
  if (!p->name || (!has_type && !is_unsigned))
    return FAIL(KW_TEMPLATE, "parameter %zu of '%s' needs a type and a name", o->parameter_count,
                o->kernel);
  const char *plain = resolve_alias(o, type, &is_unsigned);
  const bool is_bare = !strcmp(plain, "unsigned");
  if (read_type(is_bare ? "int" : plain, is_unsigned || is_bare, p) &&
      (p->is_pointer || p->width == 1))
    return KW_OK;
  return FAIL(
      KW_TEMPLATE,
      "'%s' has the type '%s', but a template is drafted only for numbers, and arrays of numbers"
      " or vectors; if that is a macro, #define it in the file",
      p->name, type);
}

static kw_status read_parameters(outline *o, size_t at) {
  const size_t closing = closing_of(o, at++);
  if (word_is(o, at, "void") && at + 1 == closing) at++;
  for (size_t end; at < closing; at = end + 1) {
    end = end_of_expression(o, at);
    if (o->parameter_count == GEN_MOST_ARGS)
      return FAIL(KW_TEMPLATE, "'%s' has more than %d parameters", o->kernel, GEN_MOST_ARGS);
    TRY(read_parameter(o, at, end, &o->parameters[o->parameter_count++]));
  }
  return KW_OK;
}

static kw_status read_kernel(outline *o, const char *wanted, const char *name) {
  size_t at;
  TRY(find_kernel(o, wanted, name, &at));
  o->body_end = closing_of(o, o->body);
  if (o->body_end > o->body + LONGEST_KERNEL) o->body_end = o->body + LONGEST_KERNEL;
  TRY(read_parameters(o, at + 1));
  outline_classify_macros(o);
  outline_guess_launch(o);
  outline_guess_arrays(o);
  for (const parameter *p = o->parameters; p < o->parameters + o->parameter_count; p++) {
    if (p->role == GEN_OUTPUT || p->role == GEN_INOUT) return KW_OK;
  }
  return FAIL(KW_TEMPLATE, "'%s' writes to none of its arguments, so there is nothing to verify",
              o->kernel);
}

kw_status outline_read(outline *o, const char *path, const char *wanted, const char *name) {
  o->path = path;
  TRY(outline_scan(o, path));
  const kw_status status = read_kernel(o, wanted, name);
  return status ? FAIL(status, "%s: %s", path, error_text()) : KW_OK;
}
