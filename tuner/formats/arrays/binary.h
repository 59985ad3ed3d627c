// Arrays in binary files: NumPy's .npy, and raw elements.
#ifndef KWHET_TUNER_FORMATS_ARRAYS_BINARY_H
#define KWHET_TUNER_FORMATS_ARRAYS_BINARY_H

#include <stdio.h>

#include "tuner/formats/array.h"
#include "tuner/formats/stream.h"

// How a number in a file is stored.
typedef struct {
  char kind;  // as NumPy has it: f, i, u, b for a boolean, c for a part of a complex number, or V
              // for bf16
  size_t size;
  bool is_swapped;
  double ticks;  // for dates: how many make a second
} encoding;

// That of a number's type.
encoding encoding_of(const element_type *type);
// Converts one number. If `type` cannot hold it, the message calls it element `position`.
kw_status raw_convert(const char *path, size_t position, encoding from, const char *stored,
                      const element_type *type, void *to);

// Reads numbers up to the end of the stream, as a vector.
kw_status raw_read(stream *in, encoding element, data_array *out);
// Likewise for elements of any type that are stored just as they are in memory.
kw_status raw_read_unchanged(stream *in, data_array *out);

typedef struct {
  encoding encoding;
  size_t offset;
} record_number;

// An element of a .npy file that has named fields.
typedef struct {
  record_number *numbers;  // in the order of the fields
  size_t count, size;
  text names;  // as composite_add_field_name gives them
} npy_record;

typedef struct {
  encoding element;  // unless the record has a size
  npy_record record;
  bool is_fortran;
  size_t rank, extents[MOST_AXES];
} npy_header;

bool npy_is_at(const stream *in);
// Free the header whatever the outcome.
kw_status npy_read_header(stream *in, npy_header *out);
void npy_header_free(npy_header *header);
// The array's type may be a composite.
kw_status npy_read(stream *in, const npy_header *header, data_array *out);
void npy_write(const data_array *a, FILE *out);

// For those above: the header's 'descr'.
kw_status npy_read_type(const char *at, npy_header *out);
// A lone bf16 is written as f32, since NumPy has no such type. A vector's lanes are an axis.
void npy_add_type(const element_type *type, text *out);

#endif
