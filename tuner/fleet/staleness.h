// Which results are stale: those of a device model on this machine that are from another driver, or
// that the template no longer generates; and those of any model that the template no longer admits.
#ifndef KWHET_TUNER_FLEET_STALENESS_H
#define KWHET_TUNER_FLEET_STALENESS_H

#include "tuner/fleet/shelf.h"
#include "tuner/support/devices.h"

typedef enum { NOT_STALE, STALE_DRIVER, STALE_TEMPLATE } staleness;

typedef struct {
  device_list devices;
  shelf shelves[MOST_DEVICES + 1];  // the last is for models that are not here
} staleness_judge;

// With no device at all, only the last kind is found. `path` is NULL, or the template file to judge
// by instead of the stored one. The caller closes the result.
staleness_judge *staleness_open(db *d, const char *path);
void staleness_close(staleness_judge *judge);
extern const char *const staleness_reasons[];

// The problem's template, or NULL. It can generate variants only if `on_device`.
gen_template *staleness_template(staleness_judge *judge, const db_problem *problem,
                                 bool *on_device);
// A result whose template is not at hand, or does not load, is stale only by its driver.
staleness staleness_of(staleness_judge *judge, const db_problem *problem, const char *config,
                       const char *variant, const char *edition);

#endif
