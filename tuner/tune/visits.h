// Trying a template's winners at the tuned shapes around theirs. `items` are one template's.
#ifndef KWHET_TUNER_TUNE_VISITS_H
#define KWHET_TUNER_TUNE_VISITS_H

#include "tuner/tune/campaign.h"

// Whether tuning these shapes can lead to any visit.
kw_status visits_are_likely(campaign *c, const agenda_item *items, size_t count, bool *likely);
// They share the time until `deadline`, and none is begun more than `grace` seconds after it.
kw_status visits_pay(campaign *c, const agenda_item *items, size_t count, double deadline,
                     double grace);

#endif
