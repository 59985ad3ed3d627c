// What needs a winner's template: how far it is from the device's limit, and its source.
#include <math.h>
#include <string.h>

#include "generator/variant.h"
#include "tuner/cli/format.h"
#include "tuner/report/report.h"

// A share above this is more than the noise in measuring the limit.
static const double beyond = 1.1;

// False unless the template, on the winner's own device, still generates it.
static bool regenerate(report *r, const db_winner *w, gen_variant *v) {
  bool on_device;
  gen_template *t = staleness_template(r->judge, &w->problem, &on_device);
  *v = (gen_variant){0};
  return t && on_device && !gen_variant_create(t, w->problem.shape, w->config, v) &&
         !strcmp(hash_to_name(v->hash).hex, w->variant);
}

// Where that cannot be told, there is one at least.
static double count_launches(report *r, const db_winner *w) {
  gen_variant v;
  double count = 0;
  const bool is_known = regenerate(r, w, &v);
  for (size_t i = 0; is_known && i < v.loop_count; i++)
    count += (double)v.loops[i].count * v.loops[i].times;
  gen_variant_free(&v);
  return fmax(count, 1);
}

static bool uses_f64(report *r, const db_winner *w) {
  bool on_device;
  gen_template *t = staleness_template(r->judge, &w->problem, &on_device);
  text about = {0};
  const bool is_known = t && !gen_template_describe(t, w->problem.shape, &about);
  const bool uses =
      is_known ? strstr(about.data, "\"type\":\"f64\"") : strstr(w->problem.shape_json, "\"f64\"");
  text_free(&about);
  return uses;
}

static json_t *explanation(const db_winner *w, const char *bound, double share, const db_limits *l,
                           double gflops, double launches) {
  text words = {0};
  if (*bound == 'l') {
    text_printf(&words,
                "Launch cost bounds it: %.0f launch%s of %s each take%s %.0f%% of its time.",
                launches, launches > 1 ? "es" : "", format_ms(l->launch_ms).text,
                launches > 1 ? "" : "s", 100 * fmin(share, 1));
  } else if (*bound == 'm') {
    text_printf(&words, "Memory bounds it: it moves %s GB/s, %.0f%% of the device's %s.",
                format_rate(w->bytes, w->ms).text, 100 * share, format_rate(l->gbps, 1e-6).text);
    if (share > beyond) text_add(&words, " Much of its data must stay in the caches.");
  } else {
    text_printf(&words, "Arithmetic bounds it: it does %s GFLOP/s, %.0f%% of the device's %s.",
                format_rate(w->flops, w->ms).text, 100 * share, format_rate(gflops, 1e-6).text);
    if (share > beyond)
      text_add(&words, " It uses faster units than multiply-adds, or fewer operations.");
  }
  if (share < 0.9) text_printf(&words, " At most %s is left to gain.", format_gain(1, share).text);
  json_t *result = json_text(text_string(&words));
  text_free(&words);
  return result;
}

kw_status report_add_limit(report *r, const db_winner *w, json_t *entry) {
  db_limits *l;
  size_t count;
  const db_filter filter = {.device_id = w->problem.device_id, .driver = w->problem.driver};
  TRY(db_all_limits(r->context.database, &filter, &r->context.memory, &l, &count));
  json_object_set_new(entry, "limit", json_null());
  if (count == 0 || l->gbps <= 0 || (w->flops <= 0 && w->bytes <= 0)) return KW_OK;
  const double gflops = w->flops > 0 && uses_f64(r, w) ? l->gflops_f64 : l->gflops,
               launches = count_launches(r, w);
  const double memory_ms = w->bytes / l->gbps / 1e6,
               arithmetic_ms = gflops > 0 ? w->flops / gflops / 1e6 : 0;
  const double launch_ms = launches * l->launch_ms,
               ms = fmax(fmax(memory_ms, arithmetic_ms), launch_ms);
  const char *bound = ms == launch_ms ? "launch" : ms == memory_ms ? "memory" : "arithmetic";
  json_object_set_new(
      entry, "limit",
      json_pack("{ss so so so so so so so so}", "bound", bound, "share", json_positive(ms / w->ms),
                "ms", json_positive(ms), "memory_ms", json_positive(memory_ms), "arithmetic_ms",
                json_positive(arithmetic_ms), "launch_ms", json_positive(launch_ms), "gbps",
                json_positive(l->gbps), "gflops", json_positive(gflops), "why",
                explanation(w, bound, ms / w->ms, l, gflops, launches)));
  return KW_OK;
}

kw_status report_add_source(report *r, const db_winner *w, json_t *entry) {
  arena memory = {0};
  db_source *stored;
  gen_variant v = {0};
  const kw_status status = db_find_source(r->context.database, &w->problem, NULL, &memory, &stored);
  json_object_set_new(entry, "source",
                      json_text(stored                 ? stored->source
                                : regenerate(r, w, &v) ? v.source
                                                       : NULL));
  gen_variant_free(&v);
  arena_free(&memory);
  return status;
}
