// What the start of a text table shows: its separator, its header, and where its numbers begin.
#ifndef KWHET_TUNER_FORMATS_CSV_LAYOUT_H
#define KWHET_TUNER_FORMATS_CSV_LAYOUT_H

#include "tuner/formats/csv/cells.h"
#include "tuner/formats/csv/csv.h"

typedef struct {
  cell_reader data;            // at the first row of numbers
  size_t columns[MOST_PICKS];  // of the picks, from 1
  // With picks, each row has at least `least_cells`, and fills at most `most_cells`.
  size_t least_cells, most_cells;
  bool has_header;
  size_t doubtful_title;        // a line that is passed over although it is as wide as a row, or 0
  bool has_points, has_commas;  // as sure decimal marks, in any column
} table_layout;

// `start` has no source. A line is passed over only if it cannot be a row of numbers with a
// mistake.
kw_status layout_find(cell_reader start, const table_request *request, const element_type *type,
                      table_layout *out);

// Settles whether lines such as "1,5" are one number or two. If one, it changes the separator.
kw_status layout_settle_commas(cell_reader *start, const table_request *request);
void layout_note_marks(table_layout *layout);

// Refuses a first row of numbers, with no header above it, that could itself be one.
kw_status layout_check_first_row(const cell_row *row, cell_reader after, bool has_picks);
// Refuses a line above the first row of numbers that could be a row with a mistake in it.
kw_status layout_check_titles(cell_reader start, const cell_row *first, header_answer header,
                              table_layout *layout);
// If rows start with labels, a line such as "#17,5" is refused: here, or once it is read.
kw_status layout_check_labels(cell_reader start, const cell_row *first, table_layout *layout);

#endif
