// The types in a .npy header: text such as '<f4', or a list of fields such as [('x', '<f4', (3,))].
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "tuner/formats/arrays/binary.h"
#include "tuner/formats/arrays/composites.h"

// The largest struct that a template can have.
enum { MOST_RECORD_BYTES = 64 << 10, MOST_DEPTH = 16 };

static double ticks_of(const char *unit) {
  static const struct {
    const char *name;
    double ticks;
  } units[] = {{"[D]", 1 / 86400.0}, {"[h]", 1 / 3600.0}, {"[m]", 1 / 60.0}, {"[s]", 1},
               {"[ms]", 1e3},        {"[us]", 1e6},       {"[ns]", 1e9}};
  for (size_t i = 0; i < COUNT_OF(units); i++) {
    if (!strncmp(unit, units[i].name, strlen(units[i].name))) return units[i].ticks;
  }
  return 0;
}

static bool is_quote(char c) {
  return c == '\'' || c == '"';
}

// `at` is just inside the quotes.
static encoding encoding_at(const char *at) {
  encoding e = {.is_swapped = *at == '>'};
  at += *at && strchr("<>|=", *at);
  e.kind = *at;
  char *end;
  e.size = strtoul(at + (*at != '\0'), &end, 10);
  if (e.kind == 'M' && e.size == 8 && (e.ticks = ticks_of(end)) > 0) e.kind = 'i';
  if (e.kind == 'c') e.size /= 2;
  return e;
}

static kw_status read_encoding(const char *at, encoding *out) {
  const encoding e = *out = encoding_at(at);
  const bool is_whole = e.size == 1 || e.size == 2 || e.size == 4 || e.size == 8;
  const bool is_float = e.kind == 'f' || e.kind == 'c';
  if (is_float && e.size > 1 && (is_whole || e.size == sizeof(long double))) return KW_OK;
  if ((e.kind == 'b' && e.size == 1) || (e.kind == 'V' && e.size == 2)) return KW_OK;
  if ((e.kind == 'i' || e.kind == 'u') && is_whole) return KW_OK;
  return FAIL(KW_SYSTEM, "its type, '%.*s', is not a number's",
              (int)strnlen(at, strcspn(at, "'\"") % 32), at);
}

static kw_status refuse_fields(void) {
  return FAIL(KW_SYSTEM, "its list of fields is damaged, or they take over %d KiB",
              MOST_RECORD_BYTES >> 10);
}

static bool take(const char **at, char mark) {
  *at += strspn(*at, " ,");
  if (**at != mark) return false;
  *at += 1 + strspn(*at + 1, " ,");
  return true;
}

static kw_status take_text(const char **at, const char **start, size_t *length) {
  const char *end = is_quote(**at) ? strchr(*at + 1, **at) : NULL;
  if (!end) return refuse_fields();
  *start = *at + 1;
  *length = (size_t)(end - *start);
  *at = end + 1 + strspn(end + 1, " ,");
  return KW_OK;
}

// A name may come in a pair, after a title.
static kw_status take_name(const char **at, const char **name, size_t *length) {
  const bool has_title = take(at, '(');
  if (has_title) TRY(take_text(at, name, length));
  TRY(take_text(at, name, length));
  return !has_title || take(at, ')') ? KW_OK : refuse_fields();
}

// A field may be an array: what has been added from number `first` and byte `start` on then
// repeats.
static kw_status repeat(const char **at, size_t first, size_t start, npy_record *r) {
  for (bool is_open = take(at, '('); is_open && !take(at, ')');) {
    char *end;
    const size_t times = strtoul(*at, &end, 10), count = r->count - first, size = r->size - start;
    if (end == *at || times == 0 || times > MOST_RECORD_BYTES ||
        start + times * size > MOST_RECORD_BYTES)
      return refuse_fields();
    for (size_t i = count; i < times * count; i++) {
      const record_number earlier = r->numbers[first + i - count];
      APPEND(r->numbers, r->count, (record_number){earlier.encoding, earlier.offset + size});
    }
    r->size = start + times * size;
    *at = end + (*end == 'L');
  }
  return KW_OK;
}

static kw_status add_plain(const char **at, bool is_padding, npy_record *r) {
  const char *type;
  size_t length;
  TRY(take_text(at, &type, &length));
  encoding e = encoding_at(type);
  if (!is_padding) TRY(read_encoding(type, &e));
  if (e.size > MOST_RECORD_BYTES || r->size > MOST_RECORD_BYTES) return refuse_fields();
  for (int part = 0; part < (e.kind == 'c' ? 2 : 1); part++, r->size += e.size) {
    if (!is_padding) APPEND(r->numbers, r->count, (record_number){e, r->size});
  }
  return KW_OK;
}

// Padding has no name, except in PyOpenCL's vectors of three.
// NOLINTNEXTLINE(misc-no-recursion): as deep as MOST_DEPTH
static kw_status read_fields(const char **at, size_t depth, npy_record *r) {
  if (depth > MOST_DEPTH) return refuse_fields();
  while (!take(at, ']')) {
    const size_t first = r->count, start = r->size;
    const char *name;
    size_t length;
    if (!take(at, '(')) return refuse_fields();
    TRY(take_name(at, &name, &length));
    const bool is_padding = length == 0 || (length == 8 && !strncmp(name, "padding0", length));
    if (depth == 0 && !is_padding) composite_add_field_name(&r->names, name, length);
    TRY(take(at, '[') ? read_fields(at, depth + 1, r) : add_plain(at, is_padding, r));
    TRY(repeat(at, first, start, r));
    if (!take(at, ')')) return refuse_fields();
  }
  return r->count ? KW_OK : refuse_fields();
}

kw_status npy_read_type(const char *at, npy_header *out) {
  if (take(&at, '[')) return read_fields(&at, 0, &out->record);
  if (!is_quote(*at)) return FAIL(KW_SYSTEM, "its header has no 'descr'");
  return read_encoding(at + 1, &out->element);
}

static void add_part_type(const element_part *part, text *out) {
  const size_t size = part->type->size;
  text_printf(out, "'%c%c%zu'", size == 1 ? '|' : '<',
              part->is_complex ? 'c' : encoding_of(part->type).kind,
              part->is_complex ? 2 * size : size);
}

static void add_padding(size_t from, size_t to, text *out) {
  if (to > from) text_printf(out, "('', '|V%zu'), ", to - from);
}

void npy_add_type(const element_type *type, text *out) {
  if (type->kind != ELEMENT_STRUCT) {
    element_part part = element_part_at(type, 0);
    if (encoding_of(part.type).kind == 'V') part.type = element_type_named("f32");
    add_part_type(&part, out);
    return;
  }
  size_t end = 0;
  text_add(out, "[");
  for (const element_part *part = type->parts; part < type->parts + type->part_count; part++) {
    const size_t count = part->lanes / (part->is_complex ? 2 : 1);
    add_padding(end, part->offset, out);
    text_printf(out, "('%s', ", part->name);
    add_part_type(part, out);
    if (count > 1) text_printf(out, ", (%zu,)", count);
    text_add(out, "), ");
    end = part->offset + part->lanes * part->type->size;
  }
  add_padding(end, type->size, out);
  text_add(out, "]");
}
