// From an outline to the text of its template.
#include <string.h>

#include "base/resources.h"
#include "tuner/formats/kernels/outline.h"

enum { USUAL_MACRO_SIZE = 64 };

typedef struct {
  outline *outline;
  resource_parts parts;
  const char *sides[AXES];  // of the group, as Lua
  long original_sides[AXES];
} writer;

static text *part(writer *w, const char *name) {
  return resource_part(&w->parts, name);
}

// Starts the next entry of a list on one line.
static text *next_in(writer *w, const char *name, const char *separator) {
  text *list = part(w, name);
  text_add(list, list->length ? separator : "");
  return list;
}

// The name as it stands before the `=` in a table, where it may be one of Lua's own words.
static const char *key_of(outline *o, const char *name) {
  const char *field = field_of(o, "", name);
  return field + (*field == '.');
}

static long original_of(const outline *o, const macro *m) {
  return m->is_defined             ? m->value
         : m->role == MACRO_CHOICE ? 0
         : m == o->group_macro     ? o->rank > 1 ? 8 : 64
                                   : 1;
}

static void add_values(const outline *o, const macro *m, text *out) {
  long values[MOST_COMPARED + 12] = {original_of(o, m)};
  size_t count = 1;
  const long most = m == o->group_macro && o->rank == 1 ? 256 : values[0] > 4 ? 4 * values[0] : 16;
  for (long power = most > 256 ? most / 256 : 1; m->role == MACRO_NUMBER && power <= most;
       power *= 2)
    values[count++] = power;
  for (size_t i = 0; i < m->compared_count; i++) values[count++] = m->compared[i];
  if (m->role == MACRO_CHOICE) values[count++] = 0;
  if (m->role == MACRO_CHOICE) values[count++] = 1;
  for (long last = -1, next;; last = next) {
    next = -1;
    for (size_t i = 0; i < count; i++)
      next = values[i] > last && (next < 0 || values[i] < next) ? values[i] : next;
    if (next < 0) break;
    text_printf(out, "%s%ld", last < 0 ? "" : ", ", next);
  }
}

static void add_macros(writer *w) {
  outline *o = w->outline;
  bool reads[2] = {false, false};
  for (const macro *m = o->macros; m < o->macros + o->macro_count; m++) {
    if (m->role == MACRO_FIXED) continue;
    const bool is_size = m->role == MACRO_SIZE, is_switch = m->role == MACRO_SWITCH;
    reads[is_size] = true;
    text_printf(part(w, "MACROS"), "\n    %s = %s%s,", key_of(o, m->name),
                field_of(o, is_size ? "s" : "p", m->name), is_switch ? " or nil" : "");
    if (is_size) continue;
    text_printf(next_in(w, "ORIGINAL", ", "), is_switch ? "%s = false" : "%s = %ld",
                key_of(o, m->name), original_of(o, m));
    text_printf(part(w, "PARAMS"), "    param(\"%s\", { %s", m->name,
                is_switch ? "false, true" : "");
    if (!is_switch) add_values(o, m, part(w, "PARAMS"));
    text_add(part(w, "PARAMS"), " }), -- GUESS: none of these changes what it computes\n");
  }
  if (reads[0] || reads[1]) text_add(part(w, "MACROS"), "\n  ");
  text_add(part(w, "MACRO_ARGS"), reads[1] ? reads[0] ? "p, s" : "_, s" : reads[0] ? "p" : "");
}

static void add_side(writer *w, size_t i) {
  static const char *const lists[AXES][AXES] = {
      {"1, 4, 8, 16, 32, 64, 128, 256, 512, 1024"},
      {"1, 4, 8, 16, 32, 64, 128, 256", "1, 2, 4, 8, 16, 32"},
      {"1, 4, 8, 16, 32, 64", "1, 2, 4, 8, 16", "1, 2, 4, 8"}};
  static const long originals[AXES][AXES] = {{64}, {16, 4}, {16, 4, 1}};
  outline *o = w->outline;
  const macro *m = o->group_macro;
  if (m && (i == 0 || (i == 1 && m->role == MACRO_NUMBER))) {
    w->sides[i] = field_of(o, m->role == MACRO_SIZE ? "s" : "p", m->name);
    w->original_sides[i] = m->role == MACRO_SIZE ? 0 : original_of(o, m);
    return;
  }
  const char *name = o->rank == 1 ? "group" : i == 0 ? "group_x" : i == 1 ? "group_y" : "group_z";
  const bool is_fixed = m || o->fixed_group[0];
  w->sides[i] = field_of(o, "p", name);
  w->original_sides[i] = !is_fixed                     ? originals[o->rank - 1][i]
                         : o->fixed_group[i] > 0 && !m ? o->fixed_group[i]
                                                       : 1;
  text_printf(next_in(w, "ORIGINAL", ", "), "%s = %ld", name, w->original_sides[i]);
  if (is_fixed) {
    text_printf(
        part(w, "PARAMS"),
        "    param(\"%s\", { %ld }), -- GUESS: the kernel, or an array's length, needs this size\n",
        name, w->original_sides[i]);
  } else {
    text_printf(part(w, "PARAMS"), "    param(\"%s\", { %s }, \"work-items in a group\"),\n", name,
                lists[o->rank - 1][i]);
  }
}

static void add_launch(writer *w) {
  outline *o = w->outline;
  text product = {0};
  for (size_t i = 0; i < o->rank; i++) {
    const axis *a = &o->axes[i];
    const char *size = field_of(o, "s", a->size),
               *each = a->per_item ? field_of(o, "p", a->per_item->name) : NULL;
    add_side(w, i);
    text_add(next_in(w, "GROUP", ", "), w->sides[i]);
    text_printf(&product, "%s%s", i ? " * " : "", w->sides[i]);
    text_printf(next_in(w, "ITEMS", ", "), each ? "ceil_div(%s, %s)" : "%s", size, each);
    if (each) text_add(part(w, "LAUNCH_ARGS"), part(w, "LAUNCH_ARGS")->length ? "" : "p");
    text *reference = part(w, "REFERENCE_GROUP");
    if (o->uses_groups) text_add(reference, i ? ", " : ", { ");
    if (o->uses_groups && w->original_sides[i]) text_printf(reference, "%ld", w->original_sides[i]);
    if (o->uses_groups && !w->original_sides[i]) text_add(reference, w->sides[i]);
    if (a->is_guarded || !w->original_sides[i]) continue;
    text_printf(
        part(w, "CONSTRAINTS"),
        "    -- GUESS: it has no check such as `if (i < %s)`, so no work-item may be left over.\n"
        "    function(p, s) return %s %% %s%s%s%s%s == 0 end,\n",
        a->size, size, each ? "(" : "", w->sides[i], each ? " * " : "", each ? each : "",
        each ? ")" : "");
  }
  if (o->uses_groups) text_add(part(w, "REFERENCE_GROUP"), " }");
  if (!part(w, "LAUNCH_ARGS")->length) text_add(part(w, "LAUNCH_ARGS"), "_");
  text_printf(part(w, "CONSTRAINTS"),
              "    function(%s, device) return %s <= device.max_group end,\n",
              strncmp(text_string(&product), "s.", 2) ? "p, _" : "p, s", product.data);
  text_free(&product);
}

// What the reference needs a size to be a multiple of. A kernel of tiles may need it of every size.
static long multiple_of(const writer *w, const char *size) {
  const outline *o = w->outline;
  for (size_t i = 0; i < o->rank; i++) {
    const axis *a = &o->axes[i];
    if (strcmp(a->size, size) != 0) continue;
    const long side = o->uses_groups && w->original_sides[i] ? w->original_sides[i] : 1;
    return a->is_guarded ? 1 : side * (a->per_item ? original_of(o, a->per_item) : 1);
  }
  return o->rank > 1 && o->group_macro && !o->axes[0].is_guarded && w->original_sides[0]
             ? w->original_sides[0]
             : 1;
}

static void add_shape(writer *w) {
  static const long usual[] = {0, 1 << 20, 1024, 256, 64, 16};
  outline *o = w->outline;
  size_t free_sizes = 0;
  for (size_t i = 0; i < o->size_count; i++) free_sizes += !macro_named(o, o->sizes[i]);
  for (size_t i = 0; i < o->size_count; i++) {
    const macro *m = macro_named(o, o->sizes[i]);
    const long multiple = multiple_of(w, o->sizes[i]);
    const bool is_alone = free_sizes == 1 && (o->group_macro && o->group_macro->role == MACRO_SIZE);
    const long size = m ? m->is_defined ? m->value : USUAL_MACRO_SIZE
                        : usual[is_alone         ? 2
                                : free_sizes < 5 ? free_sizes
                                                 : 5];
    text *out = part(w, "SHAPE");
    text_printf(out, "    dim(\"%s\", { min = 1", o->sizes[i]);
    if (multiple > 1) text_printf(out, ", multiple = %ld", multiple);
    text_printf(out, " }),%s\n", m ? " -- GUESS: this macro is a size, and not a parameter" : "");
    text_printf(next_in(w, "TYPICAL", ","), "%s=%ld", o->sizes[i],
                (size + multiple - 1) / multiple * multiple);
  }
}

static void add_array(writer *w, const parameter *p) {
  static const char *const roles[] = {"scalar", "input", "output", "inout"};
  text *out = part(w, "ARGS"), *bytes = next_in(w, "BYTES", " + ");
  text_printf(out, "      %s(\"%s\", \"%s\", { ", roles[p->role], p->name, p->type);
  text_printf(bytes, "%ld",
              p->width * (long)element_type_named(p->type)->size * (p->role == GEN_INOUT ? 2 : 1));
  for (size_t i = 0; i < p->factor_count; i++) {
    text_printf(out, "%s%s", i ? ", " : "", p->factors[i]);
    text_printf(bytes, strchr(p->factors[i], '+') ? " * (%s)" : " * %s", p->factors[i]);
  }
  if (p->width > 1) text_printf(out, ", %ld", p->width);
  if (p->role == GEN_INPUT && is_one_of(p->type, "i32 u32 i64 u64")) {
    text_printf(out,
                " }, { fill = indices(%s) }), -- GUESS: its extents, and that it holds positions\n",
                field_of(w->outline, "s", w->outline->axes[0].size));
  } else {
    text_add(out, " }), -- GUESS: its extents\n");
  }
}

static void add_arguments(writer *w) {
  outline *o = w->outline;
  for (const parameter *p = o->parameters; p < o->parameters + o->parameter_count; p++) {
    text *binding = next_in(w, "BINDINGS", ", ");
    if (p->is_local) {
      text_printf(binding, "local_memory(\"%s\", %ld", p->type, p->width);
      for (size_t i = 0; i < o->rank; i++) text_printf(binding, " * group[%zu]", i + 1);
      text_add(binding, ") --[[ GUESS ]]");
    } else if (p->is_size) {
      text_printf(binding, "%s(%s)", p->type, field_of(o, "s", p->name));
    } else {
      text_printf(binding, "\"%s\"", p->name);
      if (p->is_pointer) add_array(w, p);
      if (!p->is_pointer)
        text_printf(part(w, "ARGS"), "      scalar(\"%s\", \"%s\"),\n", p->name, p->type);
    }
  }
}

void outline_write(outline *o, const char *name, const char *file, text *out) {
  writer w = {.outline = o};
  for (size_t i = 0; i < o->parameter_count; i++) o->uses_groups |= o->parameters[i].is_local;
  text_add(part(&w, "NAME"), name);
  text_add(part(&w, "KERNEL"), o->kernel);
  text_add(part(&w, "FILE"), o->has_dollars ? "(" : " ");
  text_add_lua(part(&w, "FILE"), file);
  text_add(part(&w, "FILE"), o->has_dollars ? ", { plain = true })" : "");
  add_launch(&w);
  add_macros(&w);
  add_shape(&w);
  add_arguments(&w);
  resource_fill("formats/kernels/from.lua.in", &w.parts, out);
}
