// A file of kernels and shapes, as KWHET_RECORD writes it or as a person does.
#ifndef KWHET_TUNER_FORMATS_SHAPE_LIST_H
#define KWHET_TUNER_FORMATS_SHAPE_LIST_H

#include "base/arena.h"
#include "base/error.h"

typedef struct {
  const char *kernel, *shape;
  const char *file;
  size_t line;
} listed_shape;

// Start with a zeroed one.
typedef struct {
  listed_shape *all;
  size_t count;
  arena memory;
} shape_list;

// Adds the file's lines. `path` must outlive the list.
kw_status shape_list_read(shape_list *list, const char *path);
void shape_list_free(shape_list *list);

#endif
