// Tables of numbers as text: CSV, and the same with other separators.
#ifndef KWHET_TUNER_FORMATS_CSV_CSV_H
#define KWHET_TUNER_FORMATS_CSV_CSV_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/formats/array.h"
#include "tuner/formats/stream.h"

enum { MOST_PICKS = 64 };

typedef enum { HEADER_UNSAID, HEADER_YES, HEADER_NO } header_answer;

// What to take from a table.
typedef struct {
  const char *picks[MOST_PICKS];  // columns, by name or by number from 1; none for all
  size_t pick_count;
  header_answer header;  // whether a first line that reads as numbers is one
  char decimal;          // '.', ',' or 0 if the file must show it
  bool may_be_vector;
  const element_type *composite;  // whose numbers stand side by side, or NULL
} table_request;

// The column that a pick of only digits means, from 1; else 0.
static inline size_t pick_number(const char *pick) {
  return pick[strspn(pick, "0123456789")] ? 0 : strtoul(pick, NULL, 10);
}

kw_status csv_read(stream *in, const table_request *request, data_array *out);
// The numbers read back exactly. The last axis goes along the lines, unless it is the only one.
void csv_write(const data_array *a, char separator, FILE *out);

#endif
