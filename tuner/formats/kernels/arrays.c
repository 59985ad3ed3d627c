// Guessing what each array is for, and how long it is: a factor for each range in its indices.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "tuner/formats/kernels/outline.h"

enum { MOST_FOLLOWED = 32, LONGEST_INDEX = 200 };

typedef struct {
  const char *sources[MOST_FACTORS], *factors[MOST_FACTORS];  // a variable, and its range as Lua
  size_t count, followed;
  const char *stride;  // a size or number that something is multiplied by
  bool has_product, has_difference;
} reach;

// A size or constant, as Lua. NULL for a tuning parameter, which cannot affect an array's length.
static const char *amount_of(outline *o, const char *word) {
  const macro *m = macro_named(o, word);
  const parameter *p = parameter_named(o, word);
  if ((m && m->role == MACRO_SIZE) || (p && p->is_size)) return field_of(o, "s", word);
  const long value =
      m ? m->role == MACRO_FIXED && m->is_number ? m->value : 0 : strtol(word, NULL, 0);
  char digits[24];
  snprintf(digits, sizeof digits, "%ld", value);
  return value > 1 && value < 1 << 30 ? must_keep(&o->memory, digits) : NULL;
}

static void add_range(reach *r, const char *source, const char *factor) {
  for (size_t i = 0; i < r->count; i++) {
    if (!strcmp(r->sources[i], source)) return;
  }
  if (!factor || r->count + 2 >= MOST_FACTORS) return;
  r->sources[r->count] = source;
  r->factors[r->count++] = factor;
}

static const char *limit_of(const outline *o, const char *name) {
  const char *variable, *limit;
  for (size_t i = o->body; i < o->body_end; i++) {
    if ((limit = limit_at(o, i, &variable)) && !strcmp(variable, name) && !word_is(o, i, ">="))
      return limit;
  }
  return NULL;
}

static const char *groups_along(outline *o, size_t position) {
  text count = {0};
  text_printf(&count, "ceil_div(%s, %ld)", field_of(o, "s", o->axes[position].size),
              o->fixed_group[position] ? o->fixed_group[position] : 1);
  const char *kept = must_keep(&o->memory, count.data);
  text_free(&count);
  return kept;
}

// NOLINTNEXTLINE(misc-no-recursion): MOST_FOLLOWED bounds it.
static void follow(outline *o, size_t at, size_t end, reach *r) {
  const bool is_lone = end == at + 1;
  for (size_t i = at; i < end && i < at + LONGEST_INDEX && *word_at(o, i); i++) {
    const char *word = word_at(o, i);
    const size_t last = strlen(word) - 1, position = (size_t)(word[last] - '0');
    const bool is_id = is_one_of(
        word,
        "get_global_id0 get_global_id1 get_global_id2 get_group_id0 get_group_id1 get_group_id2");
    const char *amount =
        word_is(o, i - 1, "*") || word_is(o, i + 1, "*") ? amount_of(o, word) : NULL;
    r->has_difference |= !strcmp(word, "-");
    r->has_product |= amount != NULL;
    if (amount && !r->stride) r->stride = amount;
    if (is_id && o->axes[position].size)
      add_range(r, word + last,
                is_lone && word[5] == 'r' ? groups_along(o, position)
                                          : field_of(o, "s", o->axes[position].size));
    const size_t definition =
        is_name(word) && r->followed++ < MOST_FOLLOWED ? definition_of(o, word) : 0;
    const char *limit = definition && axis_of(o, word) < 0 ? limit_of(o, word) : NULL;
    if (limit) add_range(r, word, amount_of(o, limit));
    if (definition && !limit) follow(o, definition, end_of_expression(o, definition), r);
  }
}

static const char *size_off_the_axes(outline *o, const char *fallback) {
  for (size_t i = 0; i < o->size_count; i++) {
    bool is_taken = false;
    for (size_t j = 0; j < o->rank; j++) is_taken |= !strcmp(o->sizes[i], o->axes[j].size);
    if (!is_taken) return field_of(o, "s", o->sizes[i]);
  }
  return fallback;
}

static void settle(outline *o, reach *r) {
  if (r->count == 1 && r->stride) {
    const bool is_own = !strcmp(r->stride, r->factors[0]);
    r->factors[r->count++] = is_own ? size_off_the_axes(o, r->stride) : r->stride;
  }
  if (r->count < 2 || r->has_product) return;
  text sum = {0};
  for (size_t i = 0; i < (r->has_difference ? 1 : r->count); i++)
    text_printf(&sum, "%s%s", i ? " + " : "", r->factors[i]);
  r->factors[0] = must_keep(&o->memory, sum.data);
  r->count = 1;
  text_free(&sum);
}

// A pointer that is passed on, or whose elements' addresses are, may be both read and written.
static void note_use(outline *o, size_t at, parameter *p, bool *is_read, bool *is_written) {
  const bool is_indexed = word_is(o, at + 1, "[");
  size_t end = is_indexed ? closing_of(o, at + 1) : at;
  reach r = {0};
  if (is_indexed) follow(o, at + 2, end, &r);
  if (word_is(o, at + 1, "+= +")) follow(o, at + 2, end_of_expression(o, at + 2), &r);
  settle(o, &r);
  if (r.count > p->factor_count)
    memcpy((void *)p->factors, (void *)r.factors, (p->factor_count = r.count) * sizeof(char *));
  if (word_is(o, at + 1, "+=")) return;
  const bool is_element = is_indexed ? !word_is(o, at - 1, "&") || !word_is(o, at - 2, "( , =")
                                     : word_is(o, at - 1, "*");
  const bool is_whole = !word_is(o, end + 1, ".");
  if (!is_whole) end += 2;
  *is_written |= !is_element || word_is(o, end + 1, "= += -= *= /= |= &= ^= %= ++ --") ||
                 word_is(o, at - 1, "++ --");
  *is_read |= !is_indexed || !is_whole || !word_is(o, end + 1, "=");
  if (r.count == 0 && is_element && (!is_indexed || (end == at + 3 && word_is(o, at + 2, "0"))) &&
      !p->factor_count)
    p->factors[0] = "1";
}

void outline_guess_arrays(outline *o) {
  for (parameter *p = o->parameters; p < o->parameters + o->parameter_count; p++) {
    bool is_read = false, is_written = false;
    if (!p->is_pointer || p->is_local) continue;
    for (size_t i = o->body, uses = 0; i < o->body_end && uses < MOST_FOLLOWED; i++) {
      if (strcmp(o->words[i], p->name) != 0 || word_is(o, i - 1, ".")) continue;
      note_use(o, i, p, &is_read, &is_written);
      uses++;
    }
    p->role = p->is_const || !is_written ? GEN_INPUT : is_read ? GEN_INOUT : GEN_OUTPUT;
    if (p->factor_count) continue;
    p->factor_count = p->factors[0] && p->role != GEN_INPUT ? 1 : 0;
    for (size_t i = p->factor_count ? 0 : o->rank; i-- > 0;)
      p->factors[p->factor_count++] = field_of(o, "s", o->axes[i].size);
  }
}
