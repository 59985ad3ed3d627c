// Decimal marks. A column of numbers with decimal commas looks like two columns of whole numbers.
#include <stdlib.h>
#include <string.h>

#include "tuner/formats/csv/layout.h"
#include "tuner/formats/number.h"

typedef struct {
  size_t rows, pairs;
  size_t line;          // of the first pair, or of the first row without a comma after that
  size_t header_cells;  // of the last line before them
  bool has_padding;     // as in 1,05
  bool has_minus_zero;  // as in -0,5
} comma_signs;

// False if the row could not be one number.
static bool note_row(const cell_row *row, comma_signs *signs) {
  const cell *first = row->cells, *last = first + row->count - 1;
  const size_t length = (size_t)(last->start + last->length - first->start);
  number n;
  const bool is_one = !last->is_quoted && number_parse(first->start, length, element_types, &n);
  if (!is_one && signs->rows == 0 && !number_is_valid(first->start, first->length)) {
    signs->header_cells = row->filled;
    return true;
  }
  if (!is_one) return row->count == 1;
  if (n.mark == '.' || n.is_date) return false;
  if (row->count == 1 ? signs->pairs == signs->rows : signs->pairs == 0) signs->line = first->line;
  signs->rows++;
  if (row->count == 1) return true;
  signs->pairs++;
  signs->has_padding |= last->length > 1 && last->start[0] == '0';
  signs->has_minus_zero |= !strncmp(first->start, "-0,", 3);
  return true;
}

static bool picks_a_second(const table_request *request) {
  return request->pick_count > 1 || (request->pick_count && pick_number(request->picks[0]) > 1);
}

kw_status layout_settle_commas(cell_reader *start, const table_request *request) {
  cell_reader r = *start;
  cell_row row = {0};
  comma_signs signs = {0};
  bool is_possible = r.separator == ',' && request->decimal != '.' && !picks_a_second(request);
  while (is_possible && !row_next(&r, &row) && row.count && !r.ended)
    is_possible = note_row(&row, &signs);
  free(row.cells);
  if (!is_possible || signs.pairs == 0) return KW_OK;
  const bool is_vector = request->may_be_vector || request->pick_count;
  // If a column is picked by number, a one-cell line may be a title above two columns.
  const bool is_named =
      signs.header_cells == 1 && !(request->pick_count && pick_number(request->picks[0]));
  const bool is_shown = signs.has_minus_zero || (signs.header_cells < 2 && signs.has_padding) ||
                        (is_named && is_vector && signs.rows > 1);
  if (request->decimal == ',' || is_shown) {
    start->separator = '|';
    return KW_OK;
  }
  if (signs.header_cells > 1 || signs.rows == 1 || !is_vector) return KW_OK;
  return FAIL(
      KW_SYSTEM,
      "%s:%zu: column 1 is ambiguous: the lines could be single numbers with decimal commas,"
      " or %stwo columns; give --decimal comma or --decimal point",
      r.path, signs.line, signs.pairs < signs.rows ? "ragged rows of " : "");
}

void layout_note_marks(table_layout *layout) {
  cell_reader r = layout->data;
  number n;
  for (cell c; !cell_next(&r, &c) && !r.ended;) {
    if (!number_parse(c.start, c.length, element_types, &n) || n.may_be_groups) continue;
    layout->has_points |= n.mark == '.';
    layout->has_commas |= n.mark == ',';
  }
}
