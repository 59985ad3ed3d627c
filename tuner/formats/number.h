// Numbers and dates as text.
#ifndef KWHET_TUNER_FORMATS_NUMBER_H
#define KWHET_TUNER_FORMATS_NUMBER_H

#include "generator/elements.h"

typedef struct {
  numeric value;
  char mark;           // '.' or ',' if it has a decimal mark, else 0
  bool may_be_groups;  // as in 1,234, where the mark could separate thousands
  // For a float type, what it may have lost in rounding: the whole part of a large number that is
  // written out, or a tiny number. Otherwise it is 0.
  numeric at_risk;
  bool is_date;  // the value is in Unix seconds
} number;

// Reads a decimal number, NaN, an infinity or an ISO date. It is rounded once if `type` is a float,
// and otherwise exact if it is whole.
bool number_parse(const char *start, size_t length, const element_type *type, number *out);
bool number_is_valid(const char *start, size_t length);
// YYYY-MM-DD, perhaps with a time of day and a zone. Without a zone it is UTC.
bool date_parse(const char *start, size_t length, numeric *seconds);

#endif
