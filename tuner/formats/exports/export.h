// Exports: a database's templates, winners and trials as one JSON object, with a line for each row.
#ifndef KWHET_TUNER_FORMATS_EXPORTS_EXPORT_H
#define KWHET_TUNER_FORMATS_EXPORTS_EXPORT_H

#include <stdio.h>

#include "db/db.h"

// The same contents give the same bytes. `d` must not change meanwhile.
kw_status export_write(db *d, const db_filter *filter, bool with_trials, FILE *stream);
// Adds the contents of an export to `d`. Messages call it `name`.
kw_status export_read(const char *name, const text *content, db *d);

// The order of winners in an export: that of their problems. For qsort.
int winners_in_order(const void *a, const void *b);

#endif
