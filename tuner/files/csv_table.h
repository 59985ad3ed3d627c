// A CSV file with a header row, as text. Fields may be split by commas, semicolons or tabs.
#ifndef KWHET_TUNER_FILES_CSV_TABLE_H
#define KWHET_TUNER_FILES_CSV_TABLE_H

#include "base/arena.h"
#include "base/error.h"

typedef struct {
  const char **cells;  // row by row, the header first
  size_t *lines;       // of each row in the file, from 1
  size_t rows, columns;
  char separator;
  arena memory;
} csv_table;

// Passes over blank rows, comments that start with '#', and a title of one cell above the header.
// Call csv_table_free whatever the outcome.
kw_status csv_table_read(const char *path, csv_table *out);
void csv_table_free(csv_table *t);

// Reads a cell as a number. A decimal comma counts unless commas split the fields.
bool csv_table_number(const csv_table *t, const char *cell, double *number);

#endif
