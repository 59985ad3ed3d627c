// Numbers as text and as the elements of arrays. A long double holds every one of those exactly.
#ifndef KWHET_TUNER_FILES_NUMBER_H
#define KWHET_TUNER_FILES_NUMBER_H

#include <stdbool.h>

#include "generator/types.h"

typedef struct {
  long double value;
  char mark;           // '.' or ',' if it has a decimal mark, else 0
  bool may_be_groups;  // as in 1,234, where the mark could separate thousands
  bool is_date;        // the value is in Unix seconds
} number;

// Reads a decimal number, NaN, an infinity or an ISO date, rounded once if `type` is a float.
bool number_parse(const char *start, size_t length, const element_type *type, number *out);
bool number_is_valid(const char *start, size_t length);
// YYYY-MM-DD, perhaps with a time of day and a zone. Without a zone it is UTC.
bool date_parse(const char *start, size_t length, long double *seconds);

// False if the type has no such value. Only a float rounds.
bool element_store(const element_type *type, long double value, void *element);
long double element_value(const element_type *type, const void *element);

#endif
