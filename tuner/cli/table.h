// A table of text with aligned columns.
#ifndef KWHET_TUNER_CLI_TABLE_H
#define KWHET_TUNER_CLI_TABLE_H

#include "base/arena.h"

// Set `alignment` in a zeroed one: an 'l' or an 'r' for each column.
typedef struct {
  const char *alignment;
  const char **cells;
  size_t count;
  arena memory;
} table;

// Copies a cell for each column, without control characters.
void table_add(table *t, const char *const *row);
// Prints to standard output, each line after `indent`, and leaves the table empty.
void table_print(table *t, const char *indent);

#define TABLE_ROW(t, ...) table_add(t, (const char *const[]){__VA_ARGS__})

#endif
