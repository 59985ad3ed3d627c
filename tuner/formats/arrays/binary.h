// Arrays in binary files: NumPy's .npy, and raw elements.
#ifndef KWHET_TUNER_FORMATS_ARRAYS_BINARY_H
#define KWHET_TUNER_FORMATS_ARRAYS_BINARY_H

#include <stdio.h>

#include "tuner/formats/array.h"
#include "tuner/formats/stream.h"

// How the elements of a file are stored.
typedef struct {
  char kind;  // as NumPy has it: f, i, u, or b for booleans
  size_t size;
  bool is_swapped;
  double ticks;  // for dates: how many make a second
} encoding;

// That of a type's own elements.
encoding encoding_of(const element_type *type);
// Reads elements up to the end of the stream, as a vector.
kw_status raw_read(stream *in, encoding element, data_array *out);

typedef struct {
  encoding element;
  bool is_fortran;
  size_t rank, extents[MOST_AXES];
} npy_header;

bool npy_is_at(const stream *in);
kw_status npy_read_header(stream *in, npy_header *out);
kw_status npy_read(stream *in, const npy_header *header, data_array *out);
void npy_write(const data_array *a, FILE *out);

#endif
