// An array in the host's memory, and the formats of the files that hold one.
#ifndef KWHET_TUNER_DATA_ARRAY_H
#define KWHET_TUNER_DATA_ARRAY_H

#include <stdio.h>

#include "generator/types.h"
#include "tuner/files/stream.h"

enum { MOST_AXES = 64, MOST_PICKS = 64 };

// In C order. Set `type` and `most_bytes` in a zeroed one, and free `bytes`.
typedef struct {
  const element_type *type;
  size_t most_bytes;
  size_t rank, extents[MOST_AXES];
  size_t count, capacity;
  unsigned char *bytes;
  bool has_named_columns;  // several, and none was picked
} data_array;

// Makes room for `more` elements after the last. Messages call it `path`.
kw_status array_reserve(data_array *a, size_t more, const char *path);
// Refuses a count that could never be reserved.
kw_status array_check_count(const data_array *a, double count, const char *path);

// What to take from a table.
typedef struct {
  const char *picks[MOST_PICKS];  // columns, by name or by number from 1; none for all
  size_t pick_count;
  enum { HEADER_UNSAID, HEADER_YES, HEADER_NO } header;  // of a first line that reads as numbers
  char decimal;                                          // '.', ',' or 0 if the file must show it
  bool may_be_vector;
} table_request;

// The column that a pick of only digits means, from 1; else 0.
size_t pick_number(const char *pick);

kw_status table_read(stream *in, const table_request *request, data_array *out);
// The numbers read back exactly. The last axis goes along the lines, unless it is the only one.
void table_write(const data_array *a, char separator, FILE *out);

// How the elements of a binary file are stored.
typedef struct {
  char kind;  // f, i, u, or b for booleans
  size_t size;
  bool is_swapped;
  double ticks;  // for dates: how many make a second
} encoding;

typedef struct {
  encoding element;
  bool is_fortran;
  size_t rank, extents[MOST_AXES];
} npy_header;

bool npy_is_at(const stream *in);
kw_status npy_read_header(stream *in, npy_header *out);
kw_status npy_read(stream *in, const npy_header *header, data_array *out);
void npy_write(const data_array *a, FILE *out);

// Reads elements up to the end of the stream, as a vector.
kw_status raw_read(stream *in, encoding element, data_array *out);

#endif
