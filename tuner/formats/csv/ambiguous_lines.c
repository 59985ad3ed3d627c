// Lines that could be read two ways: a header of numbers, a title that could be a row, and a row
// whose label looks like a comment.
#include <stdlib.h>
#include <string.h>

#include "tuner/formats/csv/layout.h"
#include "tuner/formats/number.h"

static bool is_number(const cell *c) {
  return number_is_valid(c->start, c->length);
}

static bool is_whole(const cell *c) {
  return c->length && c->length < 10 && strspn(c->start, "0123456789") >= c->length;
}

// As in "time,450,500" or pandas's ",0".
static bool has_word_above_number(const cell_row *row, const cell_row *next) {
  for (size_t i = 0; i < row->count && i < next->count; i++) {
    if (!is_number(&row->cells[i]) && is_number(&next->cells[i])) return true;
  }
  return false;
}

// As in pandas's "0,1,2" above fractions, or "name,2020,2021" above anything but years.
static bool counts_columns(const cell_row *row, const cell_row *next) {
  size_t count = 0, like = 0;
  long first = 0;
  for (size_t i = 0; i < row->filled && i < next->count; i++) {
    const cell *c = &row->cells[i], *below = &next->cells[i];
    if (!count && !is_number(c)) continue;
    if (!is_whole(c)) return false;
    if (!count) first = strtol(c->start, NULL, 10);
    if (strtol(c->start, NULL, 10) != first + (long)count++) return false;
    like += is_whole(below) && (first == 0 || below->length == c->length);
  }
  return count > 1 && like < count && (first == 0 || (first >= 1900 && first < 2100));
}

kw_status layout_check_first_row(const cell_row *row, cell_reader after, bool has_picks) {
  cell_row next = {0};
  const bool is_ambiguous =
      !row_next(&after, &next) && next.count &&
      ((has_picks && has_word_above_number(row, &next)) || counts_columns(row, &next));
  free(next.cells);
  if (!is_ambiguous) return KW_OK;
  return FAIL(KW_SYSTEM,
              "%s:%zu: the line is ambiguous from column 1: it could be a header or the first row;"
              " give --header yes or --header no",
              after.path, row->cells->line);
}

static bool has_number_above_number(const cell_row *row, const cell_row *first) {
  for (size_t i = 0; i < row->filled && i < first->filled; i++) {
    if (is_number(&row->cells[i]) && is_number(&first->cells[i])) return true;
  }
  return false;
}

static bool is_one_word(const cell_row *row) {
  return row->filled == 1 && !memchr(row->cells->start, ' ', row->cells->length);
}

// Whether a line of text would do as the header, so that the line right below it must be a row.
// Between blanks, a title may have as many words as there are columns by chance.
static bool could_be_header(const cell_row *row, const cell_row *first) {
  if (first->filled == 1) return is_one_word(row);
  return row->filled == first->filled && row->before.separator != ' ';
}

kw_status layout_check_titles(cell_reader start, const cell_row *first, header_answer header,
                              table_layout *layout) {
  cell_row row = {0};
  size_t header_line = 0, wide_line = 0, suspect = 0;
  while (!suspect && !row_next(&start, &row) && row.count && row.cells->line < first->cells->line) {
    const size_t line = row.cells->line;
    const bool is_as_wide = row.filled == first->filled;
    const bool follows_header =
        header_line && line == header_line + 1 && (first->filled > 1 || is_one_word(&row));
    const bool starts_alike =
        start.separator != ' ' && is_number(row.cells) && is_number(first->cells);
    if (header != HEADER_YES &&
        (follows_header || starts_alike || (is_as_wide && has_number_above_number(&row, first))))
      suspect = line;
    if (header != HEADER_YES && wide_line) layout->doubtful_title = wide_line;
    if (is_as_wide) wide_line = line;
    if (could_be_header(&row, first)) header_line = line;
  }
  free(row.cells);
  if (!suspect) return KW_OK;
  return FAIL(KW_SYSTEM,
              "%s:%zu: the line is ambiguous from column 1: it could be a title or header, or a "
              "row with a cell that is not a number;"
              " correct the row, or give --header yes",
              start.path, suspect);
}

kw_status layout_check_labels(cell_reader start, const cell_row *first, table_layout *layout) {
  if (is_number(first->cells)) return KW_OK;
  start.has_labels = layout->data.has_labels = true;
  for (cell c; start.at <= first->cells->start && !start.ended;) TRY(cell_next(&start, &c));
  return KW_OK;
}
