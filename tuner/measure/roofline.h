// How far a winner is from what its device can do, and what bounds it.
#ifndef KWHET_TUNER_MEASURE_ROOFLINE_H
#define KWHET_TUNER_MEASURE_ROOFLINE_H

#include <jansson.h>

#include "db/db.h"
#include "generator/template.h"

// Sets the field "limit" of `entry`, to null if the device's limits or the work are not known. The
// winner's template may be NULL. `launches` is the number in one call.
kw_status roofline_add(db *d, const db_winner *w, gen_template *t, double launches, json_t *entry);

#endif
