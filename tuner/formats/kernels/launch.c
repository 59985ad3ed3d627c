// Guessing the shape's sizes, and how work-items and groups span them.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/formats/kernels/outline.h"

enum { DEEPEST = 4, LONGEST_OPERAND = 12, GUESSED_GROUP = 64 };

size_t definition_of(const outline *o, const char *name) {
  for (size_t i = o->body; is_name(name) && i < o->body_end; i++) {
    if (!strcmp(o->words[i], name) && word_is(o, i + 1, "=")) return i + 2;
  }
  return 0;
}

static int id_axis(const char *word, const char *function) {
  const size_t length = strlen(function);
  return !strncmp(word, function, length) && is_one_of(word + length, "0 1 2") ? word[length] - '0'
                                                                               : -1;
}

// A group id combined with a local id counts as a global id. A value read from an array does not.
int axis_of(const outline *o, const char *word) {
  for (int depth = 0; depth < DEEPEST && word; depth++) {
    if (id_axis(word, "get_global_id") >= 0) return id_axis(word, "get_global_id");
    const size_t start = definition_of(o, word), end = start ? end_of_expression(o, start) : 0;
    word = NULL;
    for (size_t i = start; i < end && i < start + LONGEST_OPERAND && !word_is(o, i + 1, "["); i++) {
      const char *part = word_at(o, i);
      if (id_axis(part, "get_global_id") >= 0) return id_axis(part, "get_global_id");
      if (id_axis(part, "get_group_id") >= 0 && end > start + 3)
        return id_axis(part, "get_group_id");
      if (!word && definition_of(o, part)) word = part;
    }
  }
  return -1;
}

static bool is_whole_scalar(const parameter *p) {
  return p && !p->is_pointer && *p->type != 'f';
}

const char *limit_at(const outline *o, size_t at, const char **variable) {
  const char *limit = word_at(o, at + 1);
  if (!word_is(o, at, "< <= >=")) return NULL;
  if (!is_whole_scalar(parameter_named(o, limit)) && !macro_named(o, limit) &&
      !isdigit((unsigned char)*limit))
    return NULL;
  size_t start = at;
  while (start + LONGEST_OPERAND > at && start > o->body &&
         !word_is(o, start - 1, "( ; && || ? = , {"))
    start--;
  *variable = word_at(o, start);
  return is_name(*variable) && !word_is(o, at - 1, "]") ? limit : NULL;
}

static bool is_size(const outline *o, const char *name) {
  for (size_t i = 0; i < o->size_count; i++) {
    if (!strcmp(o->sizes[i], name)) return true;
  }
  return false;
}

static const char *add_size(outline *o, const char *name) {
  if (!is_size(o, name) && o->size_count < COUNT_OF(o->sizes)) o->sizes[o->size_count++] = name;
  return name;
}

static void find_sizes(outline *o) {
  const char *variable, *limit;
  for (size_t i = o->body; i < o->body_end; i++) {
    parameter *p = (limit = limit_at(o, i, &variable)) ? parameter_named(o, limit) : NULL;
    if (p && is_whole_scalar(p)) p->is_size = true;
  }
  for (parameter *p = o->parameters; p < o->parameters + o->parameter_count; p++) {
    p->is_size |= is_whole_scalar(p) && looks_like_size(p->name);
    if (p->is_size) add_size(o, p->name);
  }
  for (const macro *m = o->macros; m < o->macros + o->macro_count; m++) {
    if (m->role == MACRO_SIZE) add_size(o, m->name);
  }
}

// Takes the work-group's size from a local array's length, or from reqd_work_group_size.
static void note_group(outline *o, const char *word, size_t side) {
  const macro *m = macro_named(o, word);
  if (m && m->role != MACRO_FIXED && !o->group_macro) o->group_macro = m;
  if (!o->fixed_group[side]) o->fixed_group[side] = m ? m->value : strtol(word, NULL, 0) % 65536;
}

static void find_group(outline *o) {
  for (size_t i = o->body; i-- > 0 && !word_is(o, i, "}");) {
    for (size_t side = 0; side < AXES && word_is(o, i, "reqd_work_group_size"); side++)
      note_group(o, word_at(o, i + 2 + 2 * side), side);
  }
  bool has_partials = false;
  for (size_t i = o->body; i < o->body_end; i++) {
    const char *word = o->words[i];
    o->uses_groups |= is_one_of(word, "local __local barrier") ||
                      !strncmp(word, "get_local_", 10) || !strncmp(word, "get_group_", 10);
    has_partials |=
        !strncmp(word, "get_group_", 10) && word_is(o, i - 1, "[") && word_is(o, i + 1, "]");
    if (!is_one_of(word, "local __local") || !word_is(o, i + 3, "[")) continue;
    note_group(o, word_at(o, i + 4), 0);
    if (word_is(o, i + 6, "[")) note_group(o, word_at(o, i + 7), 1);
  }
  if (o->group_macro && o->group_macro->role != MACRO_SIZE && o->group_macro->role != MACRO_NUMBER)
    o->group_macro = NULL;
  if (has_partials && !o->fixed_group[0]) o->fixed_group[0] = GUESSED_GROUP;
  // An array with one element per work-group needs a fixed group size, so that is not tuned.
  if (has_partials && o->group_macro && o->group_macro->is_defined)
    ((macro *)o->group_macro)->role = MACRO_FIXED;
  if (o->group_macro && o->group_macro->role == MACRO_FIXED) o->group_macro = NULL;
  o->uses_groups |= o->group_macro || o->fixed_group[0];
}

static void find_axes(outline *o) {
  o->rank = 1;
  for (size_t i = o->body; i < o->body_end; i++) {
    const char *word = o->words[i], *variable, *limit = limit_at(o, i, &variable);
    const int id = id_axis(word, "get_global_id") + id_axis(word, "get_group_id") + 1;
    if (id >= (int)o->rank) o->rank = (size_t)id + 1;
    const int guarded = limit && is_size(o, limit) ? axis_of(o, variable) : -1;
    if (guarded >= 0 && !o->axes[guarded].size) {
      o->axes[guarded].size = limit;
      o->axes[guarded].is_guarded = true;
    }
    for (int side = -1; side <= 1 && !strcmp(word, "*"); side += 2) {
      const macro *m = macro_named(o, word_at(o, i + (size_t)side));
      const char *other = word_at(o, i - (size_t)side);
      const int scaled =
          m && m->role == MACRO_NUMBER && m != o->group_macro ? axis_of(o, other) : -1;
      if (scaled >= 0) o->axes[scaled].per_item = m;
    }
  }
}

static bool is_free_size(const outline *o, const char *name) {
  const char *variable, *limit;
  for (size_t i = 0; i < AXES; i++) {
    if (o->axes[i].size && !strcmp(o->axes[i].size, name)) return false;
  }
  for (size_t i = o->body; i < o->body_end; i++) {
    if ((limit = limit_at(o, i, &variable)) && !strcmp(limit, name)) return false;
  }
  return true;
}

static bool strides_an_axis(const outline *o, const char *name) {
  for (size_t i = o->body; i < o->body_end; i++) {
    if (strcmp(o->words[i], name) != 0) continue;
    if (word_is(o, i - 1, "*") && axis_of(o, word_at(o, i - 2)) >= 0) return true;
    if (word_is(o, i + 1, "*") && axis_of(o, word_at(o, i + 2)) >= 0) return true;
  }
  return false;
}

// An axis that no comparison bounds takes the first size that bounds nothing else, or a new one.
// A grid whose only size is the length of its rows is square.
static const char *size_for_axis(outline *o, size_t position) {
  static const char *const names[] = {"n", "ny", "nz", "items", "items_y", "items_z"};
  if (position == 0 && o->group_macro && o->group_macro->role == MACRO_SIZE)
    return o->group_macro->name;
  if (o->rank > 1 && o->size_count == 1 && strides_an_axis(o, o->sizes[0])) return o->sizes[0];
  for (size_t i = 0; i < o->size_count; i++) {
    if (is_free_size(o, o->sizes[i])) return o->sizes[i];
  }
  const char *name = add_size(o, names[position + (is_size(o, names[position]) ? AXES : 0)]);
  memmove((void *)(o->sizes + 1), (void *)o->sizes, (o->size_count - 1) * sizeof name);
  return o->sizes[0] = name;
}

void outline_guess_launch(outline *o) {
  find_sizes(o);
  find_group(o);
  find_axes(o);
  for (size_t i = 0; i < o->rank; i++) {
    if (!o->axes[i].size) o->axes[i].size = size_for_axis(o, i);
  }
}
