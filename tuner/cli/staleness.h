// Which results are stale: those of a device model on this machine that are from another driver, or
// that the template no longer generates; and those of any model that the template no longer admits.
#ifndef KWHET_TUNER_CLI_STALENESS_H
#define KWHET_TUNER_CLI_STALENESS_H

#include "tuner/engine/devices.h"
#include "tuner/formats/exports/template_cache.h"

typedef enum { NOT_STALE, STALE_DRIVER, STALE_TEMPLATE } staleness;

typedef struct {
  device_list devices;
  template_cache caches[MOST_DEVICES + 1];  // the last is for models that are not here
} staleness_checker;

// With no device at all, only the last kind is found. `path` is NULL, or a template file to check
// against instead of the stored one. The caller closes the result.
staleness_checker *staleness_open(db *d, const char *path);
void staleness_close(staleness_checker *checker);
extern const char *const staleness_reasons[];

// The problem's template, or NULL. It can generate variants only if `on_device`.
gen_template *staleness_template(staleness_checker *checker, const db_problem *problem,
                                 bool *on_device);
staleness staleness_of_winner(staleness_checker *checker, const db_winner *w);
// A result whose template is not at hand, or does not load, is stale only by its driver.
staleness staleness_of(staleness_checker *checker, const db_problem *problem, const char *config,
                       const char *variant, const char *edition);

#endif
