// What needs a winner's template: how far it is from the device's limit, what it does, and its
// source.
#include <string.h>

#include "generator/variant.h"
#include "tuner/cli/report/report.h"
#include "tuner/cli/results.h"
#include "tuner/engine/measure/roofline.h"
#include "tuner/formats/json.h"

// False unless the template, on the winner's own device, still generates it.
static bool regenerate(report *r, const db_winner *w, gen_variant *v) {
  bool on_device;
  gen_template *t = staleness_template(r->checker, &w->problem, &on_device);
  *v = (gen_variant){0};
  return t && on_device && !gen_variant_create(t, w->problem.shape, w->config, v) &&
         !strcmp(hash_to_name(v->hash).hex, w->variant);
}

static void add_explanation(gen_template *t, const db_winner *w, json_t *entry) {
  gen_explanation e = {0};
  const bool is_known = t && !gen_explain(t, w->problem.shape, w->config, false, &e);
  json_object_set_new(entry, "explanation", is_known ? json_explanation(&e) : json_null());
  arena_free(&e.memory);
}

kw_status report_add_limit(report *r, const db_winner *w, json_t *entry) {
  bool on_device;
  gen_variant v;
  const bool is_current = regenerate(r, w, &v);
  const double launches = is_current ? gen_variant_launches(&v) : 1;
  gen_variant_free(&v);
  gen_template *t = staleness_template(r->checker, &w->problem, &on_device);
  add_explanation(is_current ? t : NULL, w, entry);
  roofline limit;
  TRY(roofline_of(r->context->database, w, t, launches, &limit));
  json_object_set_new(entry, "limit", json_roofline(&limit, w));
  return KW_OK;
}

kw_status report_add_source(report *r, const db_winner *w, json_t *entry) {
  arena memory = {0};
  db_source *stored;
  gen_variant v = {0};
  const kw_status status =
      db_find_source(r->context->database, &w->problem, NULL, &memory, &stored);
  json_object_set_new(entry, "source",
                      json_text(stored                 ? stored->source
                                : regenerate(r, w, &v) ? v.source
                                                       : NULL));
  gen_variant_free(&v);
  arena_free(&memory);
  return status;
}
