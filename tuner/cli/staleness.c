#include "tuner/cli/staleness.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "generator/variant.h"
#include "runtime/candidates.h"

staleness_checker *staleness_open(db *d, const char *path) {
  staleness_checker *checker = must_alloc(1, sizeof *checker);
  (void)devices_find(&checker->devices);
  for (size_t i = 0; i < COUNT_OF(checker->caches); i++) {
    checker->caches[i].database = d;
    checker->caches[i].path = path;
    if (i < checker->devices.count) checker->caches[i].device = &checker->devices.all[i];
  }
  return checker;
}

void staleness_close(staleness_checker *checker) {
  for (size_t i = 0; checker && i < COUNT_OF(checker->caches); i++)
    template_cache_clear(&checker->caches[i]);
  free(checker);
}

const char *const staleness_reasons[] = {
    [STALE_DRIVER] = "another driver", [STALE_TEMPLATE] = "the template has changed"};

static template_cache *cache_for(staleness_checker *checker, const db_problem *problem,
                                 bool *model_is_here) {
  *model_is_here = false;
  for (size_t i = 0; i < checker->devices.count; i++) {
    const device_info *device = &checker->devices.all[i];
    if (strcmp(device->id.hex, problem->device_id) != 0) continue;
    *model_is_here = true;
    if (!strcmp(device->driver, problem->driver)) return &checker->caches[i];
  }
  return &checker->caches[MOST_DEVICES];
}

gen_template *staleness_template(staleness_checker *checker, const db_problem *problem,
                                 bool *on_device) {
  bool model_is_here;
  template_cache *s = cache_for(checker, problem, &model_is_here);
  cached_template *t;
  *on_device = s->device != NULL;
  return template_cache_find(s, problem, &t) || !t ? NULL : &t->template;
}

staleness staleness_of(staleness_checker *checker, const db_problem *problem, const char *config,
                       const char *variant, const char *edition) {
  bool model_is_here;
  template_cache *s = cache_for(checker, problem, &model_is_here);
  if (model_is_here && !s->device) return STALE_DRIVER;
  cached_template *t;
  if (template_cache_find(s, problem, &t) || !t || !strcmp(t->template.edition.hex, edition))
    return NOT_STALE;
  bool current = true;
  if (s->device) {
    (void)gen_variant_is_current(&t->template, problem->shape, config, variant, &current);
  } else {
    current = gen_template_admits(&t->template, problem->shape, config) == KW_OK;
  }
  return current ? NOT_STALE : STALE_TEMPLATE;
}

staleness staleness_of_winner(staleness_checker *checker, const db_winner *w) {
  const staleness reason = staleness_of(checker, &w->problem, w->config, w->variant, w->edition);
  bool on_device, current = true;
  gen_template *t = staleness_template(checker, &w->problem, &on_device);
  if (!reason && t && on_device && strcmp(t->edition.hex, w->edition) != 0)
    (void)winner_is_current(w, t, &current);
  return current ? reason : STALE_TEMPLATE;
}
