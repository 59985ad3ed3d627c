// A scalar's value as a user types it: 2.5, or 1+2j, or the numbers of a vector or struct in order.
#ifndef KWHET_TUNER_FORMATS_ARRAYS_SCALARS_H
#define KWHET_TUNER_FORMATS_ARRAYS_SCALARS_H

#include "tuner/formats/array.h"

// Fills an array that has its type with one element.
kw_status scalar_read(const char *name, const char *given, data_array *out);

#endif
