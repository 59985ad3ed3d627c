// Text for a terminal, without control characters: tables with aligned columns, prose and JSON.
#ifndef KWHET_TUNER_CLI_TABLE_H
#define KWHET_TUNER_CLI_TABLE_H

#include <jansson.h>
#include <stdio.h>

#include "base/arena.h"

// Set `alignment` in a zeroed one: an 'l' or an 'r' for each column.
typedef struct {
  const char *alignment;
  FILE *stream;  // NULL for standard output
  const char **cells;
  size_t count;
  arena memory;
} table;

// Copies a cell for each column, without control characters.
void table_add(table *t, const char *const *row);
// Prints each line after `indent`, and leaves the table empty.
void table_print(table *t, const char *indent);

void print_safely(const char *string);
// Breaks it into lines between words, each after `indent`.
void print_wrapped(const char *indent, const char *prose);

// Prints to standard output, and releases the value.
void json_print(json_t *value);

#define TABLE_ROW(t, ...) table_add(t, (const char *const[]){__VA_ARGS__})

#endif
