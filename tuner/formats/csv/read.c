// Reading the numbers of a table as they stream past.
#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"
#include "tuner/formats/csv/layout.h"
#include "tuner/formats/number.h"

typedef struct {
  const table_request *request;
  table_layout layout;
  data_array *array;
  size_t rows, width;
  char mark;                   // the decimal mark so far
  cell ambiguous;              // the first number with a mark, while each could be like 1,234
  uint64_t dates, plain;       // a bit for each of the first columns that has held such a value
  size_t filled, first_empty;  // columns of the present row
} table_reader;

static kw_status refuse(const table_reader *t, const cell *c, const char *reason) {
  enum { SHOWN = 60 };
  return FAIL(KW_SYSTEM, "%s:%zu: column %zu is '%.*s%s', %s", t->layout.data.path, c->line,
              c->column, c->length < SHOWN ? (int)c->length : SHOWN, c->start,
              c->length > SHOWN ? "..." : "", reason);
}

// Whether `mark` could separate thousands. A point, or a comma in a file separated by semicolons,
// is taken as decimal unless some column clearly uses the other mark.
static bool may_be_groups(const table_layout *layout, char mark) {
  return mark == '.' ? layout->has_commas : layout->has_points || layout->data.separator != ';';
}

static kw_status check_mark(table_reader *t, const cell *c, const number *n) {
  if (t->mark && n->mark != t->mark) {
    return refuse(t, c,
                  t->mark == '.' ? "with a comma, but the decimal mark is a point"
                                 : "with a point, but the decimal mark is a comma");
  }
  if (!t->mark && may_be_groups(&t->layout, n->mark)) t->ambiguous = *c;
  if (!n->may_be_groups) t->ambiguous.line = 0;
  t->mark = n->mark;
  return KW_OK;
}

static kw_status take(table_reader *t, const cell *c, size_t position) {
  const element_type *type = t->array->type;
  number n;
  if (!number_parse(c->start, c->length, type, &n)) {
    const bool may_be_date =
        c->length > 5 && isdigit((unsigned char)*c->start) && memchr(c->start, '/', c->length);
    return refuse(t, c,
                  may_be_date ? "which is not a number; write a date as 2030-01-31"
                              : "which is not a number");
  }
  if (n.mark) TRY(check_mark(t, c, &n));
  if (c->column < 64 && !isnan(n.value.real))
    *(n.is_date ? &t->dates : &t->plain) |= 1ULL << c->column;
  if (t->dates & t->plain) return refuse(t, c, "but its column mixes dates and numbers");
  if (n.is_date && type->kind == ELEMENT_FLOAT && type->size < 8)
    return refuse(t, c, must_format("a date, for which %s is too coarse", type->name));
  if (element_store(type, n.value, t->array->bytes + position * type->size)) {
    if (n.at_risk.real == 0 || !array_has_rounded(t->array, position, n.at_risk)) return KW_OK;
    error_set("%s:%zu: column %zu is %.*s", t->layout.data.path, c->line, c->column,
              (int)fmin((double)c->length, 60), c->start);
    array_warn_of_rounding(t->array, position);
    return KW_OK;
  }
  char reason[32];
  snprintf(reason, sizeof reason, "which %s cannot hold", type->name);
  return refuse(t, c, reason);
}

static kw_status refuse_gap(const table_reader *t, size_t line, size_t column) {
  return FAIL(KW_SYSTEM, "%s:%zu: column %zu is empty; write NaN for a missing value",
              t->layout.data.path, line, column);
}

// Empty cells matter only once the row turns out not to be blank.
static kw_status take_cell(table_reader *t, const cell *c) {
  data_array *a = t->array;
  const size_t picks = t->request->pick_count;
  if (cell_is_filled(c)) t->filled = c->column;
  if (a->count + picks >= a->capacity)
    TRY(array_reserve(a, picks ? picks : 1, t->layout.data.path));
  for (size_t i = 0; i < (picks ? picks : 1); i++) {
    if (picks && t->layout.columns[i] != c->column) continue;
    if (c->length) TRY(take(t, c, a->count + i));
    if (!c->length && !t->first_empty) t->first_empty = c->column;
  }
  a->count += !picks && c->length;
  return KW_OK;
}

static kw_status end_row(table_reader *t, const cell *last) {
  const size_t picks = t->request->pick_count;
  size_t least = t->layout.least_cells, most = t->layout.most_cells;
  t->layout.data.is_among_rows = true;
  if (t->rows++ == 0) t->width = picks ? picks : t->filled > least ? t->filled : least;
  if (!picks) least = most = t->width;
  for (size_t i = 0; i < picks; i++)
    least = t->layout.columns[i] > least ? t->layout.columns[i] : least;
  if (last->column < least || t->filled > most) {
    const size_t found = t->filled > most ? t->filled : last->column;
    const size_t expected = found < least ? least : most;
    return FAIL(KW_SYSTEM, "%s:%zu: the rows are ragged: column %zu is %s, since others have %zu",
                t->layout.data.path, last->line, (found < expected ? found : expected) + 1,
                found < expected ? "missing" : "one too many", expected);
  }
  if (t->first_empty && (picks || t->first_empty <= t->width))
    return refuse_gap(t, last->line, t->first_empty);
  t->array->count += picks;
  return KW_OK;
}

static kw_status read_rows(table_reader *t) {
  cell_reader *r = &t->layout.data;
  for (cell c;;) {
    TRY(cell_next(r, &c));
    if (r->ended) break;
    TRY(take_cell(t, &c));
    if (c.ends_row && t->filled) TRY(end_row(t, &c));
    if (c.ends_row) t->filled = t->first_empty = 0;
  }
  if (!t->ambiguous.line) return KW_OK;
  const char *mark = t->mark == '.' ? "point" : "comma";
  return FAIL(KW_SYSTEM,
              "%s:%zu: column %zu is ambiguous: its %s could be a decimal mark or separate"
              " thousands; give --decimal %s, or save it without them",
              r->path, t->ambiguous.line, t->ambiguous.column, mark, mark);
}

kw_status csv_read(stream *in, const table_request *request, data_array *out) {
  TRY(stream_as_text(in));
  table_reader t = {.request = request, .array = out, .mark = request->decimal};
  const cell_reader start = cells_of(in->path, in->at, (size_t)(in->end - in->at), in->ended);
  TRY(layout_find(start, request, out->type, &t.layout));
  if (t.layout.doubtful_title) {
    error_set(
        "%s:%zu: the line is taken as a title, and the next as the header; if either is a row, "
        "correct it",
        in->path, t.layout.doubtful_title);
    array_warn(out, WARNING_OF_TITLES);
  }
  t.layout.data.source = in;
  t.layout.data.is_among_rows = t.layout.has_header && t.layout.data.line > 1;
  TRY(read_rows(&t));
  out->rank = t.rows == 1 || t.width == 1 ? 1 : 2;
  out->extents[0] = out->rank == 1 ? out->count : t.rows;
  out->extents[1] = t.width;
  out->has_named_columns = t.layout.has_header && out->rank == 2 && !request->pick_count;
  return KW_OK;
}
