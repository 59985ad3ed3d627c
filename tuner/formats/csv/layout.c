#include "tuner/formats/csv/layout.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/strings.h"
#include "base/suggest.h"
#include "tuner/formats/number.h"

typedef struct {
  const table_request *request;
  table_layout *layout;
  cell_reader reader;
  cell_row row, above;  // the first row of numbers, and the line before it
} survey;

static bool is_word(const cell *c, const char *word) {
  return c->length == strlen(word) && !strncasecmp(c->start, word, c->length);
}

// Such as 1.2.3, $5, 12 kg or n/a; but not x1, or "2024 results".
static bool resembles_number(const cell *c) {
  static const char *const missing[] = {"", "-", "?", "na", "n/a", "#n/a", "null", "none", "nan"};
  for (size_t i = 0; i < COUNT_OF(missing); i++) {
    if (is_word(c, missing[i])) return true;
  }
  if (is_spreadsheet_error(c->start)) return true;
  size_t digits = 0, letters = 0;
  for (const char *at = c->start; at < c->start + c->length; at++) {
    letters = isalpha((unsigned char)*at) ? letters + 1 : 0;
    const bool is_full_width = !strncmp(at, "\xef\xbc", 2) && (unsigned char)(at[2] - 0x90) < 10;
    digits += isdigit((unsigned char)*at) || is_full_width;
    if (letters > (digits ? 3 : 0)) return false;
  }
  return digits > 0;
}

static size_t wanted_count(const survey *s, const cell_row *row) {
  return s->request->pick_count ? s->request->pick_count : row->filled;
}

// The `i`th wanted cell of a row, or NULL if the row is too short.
static const cell *wanted_cell(const survey *s, const cell_row *row, size_t i) {
  const size_t column = s->request->pick_count ? s->layout->columns[i] : i + 1;
  return column && column <= row->count ? &row->cells[column - 1] : NULL;
}

// Whether its wanted cells are numbers, or were probably meant to be.
static bool is_data(const survey *s, const cell_row *row) {
  bool has_text = false;
  for (size_t i = 0; i < wanted_count(s, row); i++) {
    const cell *c = wanted_cell(s, row, i);
    if (!c || !(number_is_valid(c->start, c->length) || resembles_number(c))) return false;
    has_text |= cell_is_filled(c);
  }
  return has_text || (row->filled > 1 && resembles_number(row->cells));
}

// The column with that name, from 1, or 0. An exact match comes before one in another case.
static kw_status find_name(const survey *s, const cell_row *row, const char *name, size_t *column) {
  *column = 0;
  for (int exact = 1; exact >= 0 && row->filled && !*column; exact--) {
    for (const cell *c = row->cells; c < row->cells + row->filled; c++) {
      if (!is_word(c, name) || (exact && strncmp(c->start, name, c->length) != 0)) continue;
      if (*column) {
        return FAIL(KW_SYSTEM, "%s:%zu: columns %zu and %zu are both called '%s'; pick by number",
                    s->reader.path, c->line, *column, c->column, name);
      }
      *column = c->column;
    }
  }
  return KW_OK;
}

// `*lacking` is the first name that the row does not have, or NULL.
static kw_status find_names(survey *s, const cell_row *row, const char **lacking) {
  *lacking = NULL;
  for (size_t i = 0; i < s->request->pick_count && !*lacking; i++) {
    const char *pick = s->request->picks[i];
    s->layout->columns[i] = pick_number(pick);
    if (!pick_number(pick)) TRY(find_name(s, row, pick, &s->layout->columns[i]));
    if (!s->layout->columns[i]) *lacking = pick;
  }
  return KW_OK;
}

static kw_status refuse_name(const survey *s, const char *name) {
  arena memory = {0};
  const char *names[MOST_PICKS];
  const size_t count = s->above.filled < MOST_PICKS ? s->above.filled : MOST_PICKS;
  for (size_t i = 0; i < count; i++) {
    const cell *c = &s->above.cells[i];
    names[i] = memcpy(must_alloc_in(&memory, c->length + 1, 1), c->start, c->length);
  }
  error_set_unknown("column", name, names, count);
  if (count == 0) error_set("it has no header, so pick a column by its number, from 1");
  arena_free(&memory);
  return FAIL(KW_SYSTEM, "%s: %s", s->reader.path, error_text());
}

static kw_status advance(survey *s) {
  const cell_row old = s->above;
  s->above = s->row;
  s->row = old;
  return row_next(&s->reader, &s->row);
}

static bool has_number(const cell_row *row) {
  for (const cell *c = row->cells; c < row->cells + row->count; c++) {
    if (number_is_valid(c->start, c->length)) return true;
  }
  return false;
}

// NumPy writes its header as a comment.
static kw_status try_comment(survey *s, const char **lacking) {
  const char *comment = s->reader.comment;
  if (!comment) return KW_OK;
  cell_reader r = cells_of(s->reader.path, comment, (size_t)(s->reader.end - comment), true);
  r.separator = s->reader.separator;
  TRY(row_next(&r, &s->above));
  return find_names(s, &s->above, lacking);
}

// A title line may equal a column's name. It is not the header if the row below it is wider.
static kw_status find_by_names(survey *s, const char *lacking) {
  cell_reader likeliest = s->row.before;
  bool has_seen_numbers = false;
  while (s->row.count) {
    if (!has_seen_numbers && has_number(&s->row)) {
      has_seen_numbers = true;
      likeliest = s->above.count ? s->above.before : s->row.before;
      if (!s->above.count) TRY(try_comment(s, &lacking));
      if (!lacking) return KW_OK;
    }
    TRY(find_names(s, &s->row, &lacking));
    TRY(advance(s));
    if (!lacking && (s->above.filled > 1 || s->row.filled <= 1)) return KW_OK;
    if (!lacking) lacking = s->request->picks[0];
  }
  if (!has_seen_numbers) return KW_OK;
  TRY(row_next(&likeliest, &s->above));
  if (has_number(&s->above)) s->above.filled = 0;
  const char *lacking_there;
  TRY(find_names(s, &s->above, &lacking_there));
  return refuse_name(s, lacking_there ? lacking_there : lacking);
}

static bool names_number(const cell *c, const element_type *type, size_t position) {
  if (type->kind == ELEMENT_STRUCT) return is_word(c, element_number_at(type, position).name);
  if (type->kind != ELEMENT_COMPLEX) return false;
  return position % 2 ? is_word(c, "im") || is_word(c, "imag")
                      : is_word(c, "re") || is_word(c, "real");
}

// Columns are taken in their order, so one that is named after another part of an element is a
// mistake.
static kw_status check_order(const survey *s, const cell *c) {
  const element_type *type = s->request->composite;
  if (!type || s->request->pick_count || !c->length) return KW_OK;
  const size_t count = element_number_count(type);
  if (names_number(c, type, (c->column - 1) % count)) return KW_OK;
  for (size_t i = 0; i < count; i++) {
    if (!names_number(c, type, i)) continue;
    return FAIL(
        KW_SYSTEM,
        "%s:%zu: column %zu is '%.*s', but that is number %zu of %s; pick the columns in its order,"
        " as FILE:A,B",
        s->reader.path, c->line, c->column, (int)c->length, c->start, i + 1, type->name);
  }
  return KW_OK;
}

// The line above the numbers is their header if it is as wide, and a title if it has one cell.
static kw_status check_above(survey *s) {
  const cell_row *above = &s->above, *row = &s->row;
  const char *path = s->reader.path;
  const bool is_as_wide = row->filled <= above->count && above->filled <= row->count;
  s->layout->has_header = above->count && is_as_wide && (above->filled > 1 || row->filled == 1);
  if (!is_as_wide && above->filled > 1 && s->reader.separator != ' ' && !s->reader.ended) {
    return FAIL(KW_SYSTEM,
                "%s:%zu: the row has %zu columns, but the header above it has %zu; if that is a"
                " title, start it with #",
                path, row->cells->line, row->filled, above->filled);
  }
  for (size_t i = 0; s->layout->has_header && i < wanted_count(s, above); i++) {
    const cell *c = wanted_cell(s, above, i);
    if (c && c->length == 0 && !s->request->pick_count) {
      return FAIL(KW_SYSTEM,
                  "%s:%zu: column %zu has no name, as rows' labels have none; pick the columns,"
                  " as in %s:2,3",
                  path, c->line, c->column, path);
    }
    if (c) TRY(check_order(s, c));
    // Treat the line as data, so that the error names the cell that is not a valid number.
    if (c && c->length && resembles_number(c)) s->layout->data = above->before;
  }
  return KW_OK;
}

static kw_status refuse_empty(survey *s, cell_reader start) {
  for (s->reader = start; !row_next(&s->reader, &s->row) && s->row.count;) {
    if (!s->row.cells || !has_number(&s->row)) continue;
    for (size_t i = 0; i < wanted_count(s, &s->row); i++) {
      const cell *c = wanted_cell(s, &s->row, i);
      if (c && number_is_valid(c->start, c->length)) continue;
      const size_t line = s->row.cells->line;
      if (!c)
        return FAIL(KW_SYSTEM, "%s:%zu: there is no column %s, but only %zu", start.path, line,
                    s->request->picks[i], s->row.count);
      return FAIL(KW_SYSTEM,
                  "%s:%zu: column %zu is '%.*s', which is not a number; FILE:COLUMN picks"
                  " columns",
                  start.path, line, c->column, (int)(c->length % 200), c->start);
    }
  }
  return FAIL(KW_SYSTEM, "%s has no row of numbers%s", start.path,
              start.is_whole ? "" : " in its first MiB");
}

// With picks by number or none, the first row of numbers may yet be the header.
static kw_status settle_header(survey *s) {
  TRY(check_above(s));
  if (s->layout->has_header || s->request->header == HEADER_NO) return KW_OK;
  if (s->request->header == HEADER_UNSAID)
    return layout_check_first_row(&s->row, s->reader, s->request->pick_count);
  TRY(advance(s));
  if (!s->row.count) return FAIL(KW_SYSTEM, "%s has no row below its header", s->reader.path);
  s->layout->data = s->row.before;
  s->layout->has_header = true;
  return KW_OK;
}

static kw_status find(survey *s) {
  const cell_reader start = s->reader;
  table_layout *layout = s->layout;
  const char *name;
  TRY(find_names(s, &s->row, &name));
  TRY(row_next(&s->reader, &s->row));
  if (name && s->row.count) TRY(find_by_names(s, name));
  while (!name && s->row.count && !is_data(s, &s->row)) TRY(advance(s));
  if (s->row.count == 0) return refuse_empty(s, start);
  layout->data = s->row.before;
  layout->has_header = name != NULL;
  if (!name) TRY(settle_header(s));
  // Otherwise the line above is read as a row, and refused for the cell that is wrong.
  const bool starts_here = layout->data.at == s->row.before.at;
  if (!name && starts_here) TRY(layout_check_titles(start, &s->row, s->request->header, layout));
  if (s->request->pick_count) layout_note_marks(layout);
  if (s->request->pick_count) TRY(layout_check_labels(start, &s->row, layout));
  const cell_row *model = layout->has_header ? &s->above : &s->row;
  layout->least_cells = model->filled;
  layout->most_cells = s->reader.ended && !s->reader.is_whole ? SIZE_MAX : model->count;
  return KW_OK;
}

kw_status layout_find(cell_reader start, const table_request *request, const element_type *type,
                      table_layout *out) {
  *out = (table_layout){0};
  start.separator = cells_separator(&start);
  if (type->kind == ELEMENT_FLOAT || request->decimal) TRY(layout_settle_commas(&start, request));
  survey s = {request, out, start, {0}, {0}};
  const kw_status status = find(&s);
  free(s.row.cells);
  free(s.above.cells);
  return status;
}
