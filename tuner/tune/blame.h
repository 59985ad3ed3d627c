// Time limits, and who pays when a worker dies or overruns one.
#ifndef KWHET_TUNER_TUNE_BLAME_H
#define KWHET_TUNER_TUNE_BLAME_H

#include "tuner/tune/pool.h"

// The limit, in seconds, that the slot's worker has just exceeded, or 0.
double blame_overrun(const pool *p, const pool_slot *slot);

// Stops the slot's worker, which has died or else has `exceeded` a limit. `*blamed` is the item at
// fault, if any: it is either done, or marked for another try. Fails if no variant is at fault.
kw_status blame_death(const pool *p, pool_slot *slot, double exceeded, job_item **blamed);

// Sets the error text to "PLACE: the reference WHAT", and says so if the default serves as one.
void blame_reference(const gen_template *t, const char *what);

#endif
