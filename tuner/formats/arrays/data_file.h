// Files of data as a user names them: FILE or FILE:COLUMN, in whichever format.
#ifndef KWHET_TUNER_FORMATS_ARRAYS_DATA_FILE_H
#define KWHET_TUNER_FORMATS_ARRAYS_DATA_FILE_H

#include "base/arena.h"
#include "tuner/formats/arrays/binary.h"
#include "tuner/formats/csv/csv.h"

typedef enum { FORMAT_UNKNOWN, FORMAT_NPY, FORMAT_RAW, FORMAT_TEXT } data_format;

typedef struct {
  data_format format;
  char type[8];           // such as "f16", if the file says; else ""
  table_request request;  // the caller may set `decimal`, `header` and `may_be_vector`
  stream in;
  npy_header header;
  arena memory;
} data_file;

// Reads no more than tells the format and the type. Close it whatever the outcome.
kw_status data_file_open(data_file *f, const char *name);
// Fills an array that has its type. That of a raw file is a vector.
kw_status data_file_read(data_file *f, data_array *out);
void data_file_close(data_file *f);

// Fails unless the path's ending is that of a format that can hold `type`.
kw_status data_file_check_name(const char *path, const element_type *type);
void data_file_write(const char *path, const data_array *a, FILE *out);

#endif
