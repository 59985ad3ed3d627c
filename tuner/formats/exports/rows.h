// Winners and trials as the rows of an export: JSON objects on one line, with their fields in a
// fixed order and their numbers as short as reads back exactly.
#ifndef KWHET_TUNER_FORMATS_EXPORTS_ROWS_H
#define KWHET_TUNER_FORMATS_EXPORTS_ROWS_H

#include <jansson.h>

#include "db/db.h"

#define EXPORT_FORMAT "kwhet-export"
enum { EXPORT_VERSION = 1 };

void row_of_winner(const db_winner *winner, text *out);
void row_of_trial(const db_trial *trial, text *out);
void row_of_limits(const db_limits *limits, text *out);
// These fail, naming the field, unless each is there and of its kind.
kw_status row_to_winner(const json_t *row, arena *memory, db_winner *out);
kw_status row_to_trial(const json_t *row, arena *memory, db_trial *out);
kw_status row_to_limits(const json_t *row, arena *memory, db_limits *out);

#endif
