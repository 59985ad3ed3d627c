// Finding the separator: the text is split by each in turn, to see which leaves numbers.
#include <stdlib.h>

#include "tuner/formats/csv/cells.h"
#include "tuner/formats/number.h"

enum { ROWS_TRIED = 1000 };

// Counts of rows with numbers. The last two count only rows that the separator splits.
typedef struct {
  size_t any_shape, with_numbers, only_numbers;
} votes;

static votes try_separator(cell_reader r, char separator) {
  votes v = {0};
  cell_row row = {0};
  r.separator = separator;
  for (size_t i = 0; i < ROWS_TRIED && !r.ended && !row_next(&r, &row) && row.count; i++) {
    size_t numbers = 0, filled = 0;
    for (const cell *c = row.cells; c < row.cells + row.count; c++) {
      numbers += number_is_valid(c->start, c->length);
      filled += c->length > 0;
    }
    const bool is_split = (separator == '\t' ? filled : row.count) > 1;
    v.any_shape += numbers > 0;
    v.with_numbers += is_split && numbers > 0;
    v.only_numbers += is_split && numbers == filled;
  }
  free(row.cells);
  return v;
}

// Ties go to the earlier separator in `marks`, which is less likely to occur inside a cell.
char cells_separator(const cell_reader *r) {
  static const char marks[] = "\t;|, ";
  votes all[sizeof marks];
  size_t rows = 0, best = 0;
  for (size_t i = 0; marks[i]; i++) {
    all[i] = try_separator(*r, marks[i]);
    rows = all[i].any_shape > rows ? all[i].any_shape : rows;
    best = all[i].only_numbers > all[best].only_numbers ? i : best;
  }
  if (rows && 2 * all[best].only_numbers >= rows) return marks[best];
  // A space needs a strict majority, so that a title such as "Run 5" does not split one column.
  for (size_t i = 0; rows && marks[i]; i++) {
    if (2 * all[i].with_numbers >= rows + (marks[i] == ' ')) return marks[i];
  }
  return all[3].only_numbers ? ',' : '|';
}
