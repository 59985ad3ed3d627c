// Splits delimited text into cells, passing over blank lines and comments. It holds one cell at a
// time, so a row may be of any length.
#ifndef KWHET_TUNER_FORMATS_CSV_CELLS_H
#define KWHET_TUNER_FORMATS_CSV_CELLS_H

#include "tuner/formats/stream.h"

enum { LONGEST_CELL = 64 << 10 };

// Without its quotes, or the blanks around it.
typedef struct {
  const char *start;
  size_t length;
  size_t line, column;  // from 1
  bool ends_row, is_quoted;
} cell;

// A line of just "" is no blank row: that is how Python and pandas write one missing value.
static inline bool cell_is_filled(const cell *c) {
  return c->length || (c->is_quoted && c->ends_row && c->column == 1);
}

// A copy reads ahead without disturbing the original, as long as neither has a `source`.
typedef struct {
  const char *path;
  const char *at, *end;
  char separator;  // a space stands for any run of blanks
  bool is_whole;   // nothing comes after `end`
  stream
      *source;  // of more text; if NULL, reading stops a little before an `end` that is not whole
  size_t line, column;
  const char *comment;  // the text of the last one passed
  bool has_labels;      // rows start with text, so a comment that could be a row is refused
  bool is_among_rows;   // so a comment that could be a spreadsheet's error is refused
  bool ended;
} cell_reader;

// `content` has a zero byte after it.
cell_reader cells_of(const char *path, const char *content, size_t length, bool is_whole);
// Sets `r->ended` in place of giving a cell at the end.
kw_status cell_next(cell_reader *r, cell *out);

// Start with a zeroed one, and free `cells`.
typedef struct {
  cell *cells;
  size_t count, capacity;
  size_t filled;       // one past the last cell that is not empty
  cell_reader before;  // as it was at the start of the row
} cell_row;

// For a reader without a source: the next row that is not all empty. At the end, `count` is 0.
kw_status row_next(cell_reader *r, cell_row *row);

// Whether the text starts with a spreadsheet's error in some language, such as #DIV/0! or #NV.
bool is_spreadsheet_error(const char *at);

// The likeliest separator of the reader's text.
char cells_separator(const cell_reader *r);

#endif
