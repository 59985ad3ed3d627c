#include "tuner/fleet/staleness.h"

#include <stdlib.h>
#include <string.h>

#include "generator/variant.h"
#include "tuner/support/system.h"

staleness_judge *staleness_open(db *d, const char *path) {
  staleness_judge *judge = must_alloc(1, sizeof *judge);
  (void)devices_find(&judge->devices);
  for (size_t i = 0; i < COUNT_OF(judge->shelves); i++) {
    judge->shelves[i].database = d;
    judge->shelves[i].path = path;
    if (i < judge->devices.count) judge->shelves[i].device = &judge->devices.all[i];
  }
  return judge;
}

void staleness_close(staleness_judge *judge) {
  for (size_t i = 0; judge && i < COUNT_OF(judge->shelves); i++) shelf_clear(&judge->shelves[i]);
  free(judge);
}

const char *const staleness_reasons[] = {
    [STALE_DRIVER] = "another driver", [STALE_TEMPLATE] = "the template has changed"};

static shelf *shelf_for(staleness_judge *judge, const db_problem *problem, bool *model_is_here) {
  *model_is_here = false;
  for (size_t i = 0; i < judge->devices.count; i++) {
    const device_info *device = &judge->devices.all[i];
    if (strcmp(device->id.hex, problem->device_id) != 0) continue;
    *model_is_here = true;
    if (!strcmp(device->driver, problem->driver)) return &judge->shelves[i];
  }
  return &judge->shelves[MOST_DEVICES];
}

gen_template *staleness_template(staleness_judge *judge, const db_problem *problem,
                                 bool *on_device) {
  bool model_is_here;
  shelf *s = shelf_for(judge, problem, &model_is_here);
  shelved *t;
  *on_device = s->device != NULL;
  return shelf_find(s, problem, &t) || !t ? NULL : &t->template;
}

staleness staleness_of(staleness_judge *judge, const db_problem *problem, const char *config,
                       const char *variant, const char *edition) {
  bool model_is_here;
  shelf *s = shelf_for(judge, problem, &model_is_here);
  if (model_is_here && !s->device) return STALE_DRIVER;
  shelved *t;
  if (shelf_find(s, problem, &t) || !t || !strcmp(t->edition.hex, edition)) return NOT_STALE;
  bool current = true;
  if (s->device) {
    (void)gen_variant_is_current(&t->template, problem->shape, config, variant, &current);
  } else {
    current = gen_template_admits(&t->template, problem->shape, config) == KW_OK;
  }
  return current ? NOT_STALE : STALE_TEMPLATE;
}
